// Reads the given files with yaml-cpp and does nothing else: the floor that the validate benchmark compares with.

#include <exception>
#include <iostream>

#include <yaml-cpp/yaml.h>

int main(int count, char** arguments) {
  try {
    for (int i = 1; i < count; ++i) YAML::LoadFile(arguments[i]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  return 0;
}

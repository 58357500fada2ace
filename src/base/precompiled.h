// The precompiled header. Reading these and instantiating their templates would take half of each file's time.
#ifndef ROWCALL_PRECOMPILED  // Not #pragma once: the compiler's cache may give the header of another clone.
#define ROWCALL_PRECOMPILED

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <stop_token>
#include <string>
#include <thread>
#include <variant>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

// Nothing calls these. Clang keeps what they instantiate.
namespace rowcall::precompiled {

inline std::string strings(std::vector<std::string> list, std::map<std::string, std::string> map,
                           std::optional<std::string> maybe, std::set<std::string> set,
                           std::optional<std::int64_t> count) {
  list = {map["a"], maybe.value_or("a"), *set.insert("a").first, std::filesystem::path("a") / "a"};
  list.insert(list.end(), set.begin(), set.end());
  list.push_back(std::to_string(std::ranges::count(list, list.emplace_back("a"))));
  return fmt::format("{}{}{}{}", list[0], std::string_view(), count.value_or(0), list.size());
}

template <typename Json>
std::string documents(Json json, const std::string& text) {
  json = {{"a", text}, {"b", std::int64_t{0}}, {"c", true}, {"d", Json::array()}, {"e", 0}, {"f", "a"}};
  json["a"].push_back(json.at("a"));
  return json.value("a", "") + json[text].template get<std::string>() + json.dump(json.contains("a") ? 0 : 1);
}

inline std::string documents() { return documents(nlohmann::ordered_json(), "") + documents(nlohmann::json(), ""); }

}  // namespace rowcall::precompiled

#endif

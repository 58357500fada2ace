#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace rowcall::warehouse {

// An element, or without a name a run of text. A comment ends such a run, as it does in Spark.
struct XmlNode {
  std::string name;
  std::string text;
  std::vector<std::pair<std::string, std::string>> attributes;
  std::vector<XmlNode> children;

  bool is_text() const { return name.empty(); }
};

// "b" of "a:b".
inline std::string_view local_name(std::string_view name) { return name.substr(name.rfind(':') + 1); }

// The outermost of a document's elements that have a chosen name, one at a time. No DTD is opened or applied, and
// entities other than XML's own are refused.
class XmlElements {
 public:
  // Sets the next block of UTF-8, or gives false.
  using Source = std::function<bool(std::string&)>;
  using Choice = std::function<bool(std::string_view name)>;
  struct Element {
    XmlNode node;
    std::int64_t line = 0;
    std::string written;
  };

  XmlElements(Source source, Choice is_chosen, std::stop_token stop);
  ~XmlElements();

  // Throws Error.
  std::optional<Element> next();

 private:
  class Parser;

  std::unique_ptr<Parser> parser_;
};

}  // namespace rowcall::warehouse

#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "api/exchange.h"
#include "model/document.h"

namespace rowcall::api {

// A value in a request's JSON body or query string. Each reader refuses a wrong type with a 400 that names the
// field. A null counts as absent. Numbers and booleans may be written as text, as a query string must.
class Input {
 public:
  explicit Input(const model::Node& node, std::string name = "") : node_(&node), name_(std::move(name)) {}

  Input operator[](std::string_view member) const;
  explicit operator bool() const { return !node_->is_null(); }
  const model::Node& node() const { return *node_; }

  // These refuse an absent value.
  std::string text() const;
  std::int64_t integer(std::int64_t least = 0, std::int64_t most = std::numeric_limits<std::int64_t>::max()) const;
  const model::Node& object() const;

  std::string text_or(std::string fallback) const { return *this ? text() : std::move(fallback); }
  std::optional<std::int64_t> maybe_integer(std::int64_t least = 0,
                                            std::int64_t most = std::numeric_limits<std::int64_t>::max()) const;
  bool flag(bool fallback = false) const;
  // The first choice if it is absent.
  std::string choice(const std::vector<std::string>& choices) const;
  // These are empty if it is absent.
  std::vector<Input> elements() const;
  std::vector<std::string> texts() const;
  std::vector<std::optional<std::string>> nullable_texts() const;
  TextMap text_map() const;

  // "'name' <complaint>"
  Refusal refuse(std::string_view complaint) const;

 private:
  Refusal wrong_type(std::string_view wanted) const;

  const model::Node* node_;
  std::string name_;
};

// The body's members, and the query's. A query parameter that is given twice is a list.
model::Node read_input(const Request& request, const model::Source& body);

// For lists whose items may be deleted, or made, while a client goes through them. A token names the last item seen.
struct KeyedPage {
  KeyedPage(const Input& input, std::int64_t page_size);
  // `items` were read from `after`, up to one more than `size`, each with its key. Adds them under `name`.
  Json with(std::string_view name, std::vector<std::pair<std::string, Json>> items) const;
  static std::string token_of(std::string_view key);

  std::string after;  // Empty for the first page.
  std::int64_t size;
};

// For lists that page by position.
struct Page {
  Page(const Input& input, std::int64_t page_size);
  // `items` were read from `offset`, up to one more than `size`. Adds them under `name`, with the next page's token.
  Json with(std::string_view name, std::vector<Json> items) const;

  std::int64_t offset;
  std::int64_t size;
};

}  // namespace rowcall::api

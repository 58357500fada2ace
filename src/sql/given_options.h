#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "sql/catalog.h"
#include "sql/source.h"

namespace rowcall::sql {

// Hands out the options of a reader or a writer by name, in any case. Every call throws Fault.
class GivenOptions {
 public:
  // A value that is not among the choices is an error of that class if one is given, and else a refusal.
  GivenOptions(Properties given, Offset offset, const char* illegal = nullptr)
      : left_(std::move(given)), offset_(offset), illegal_(illegal) {}

  bool has(std::string_view name) const;
  std::optional<std::string> text(std::string_view name);
  // In lower case. `choices` has spaces between them.
  std::optional<std::string> choice(std::string_view name, std::string_view choices);
  bool flag(std::string_view name, bool otherwise);
  // The option partitionOverwriteMode.
  bool is_dynamic(bool otherwise);
  Properties take_the_rest() { return std::exchange(left_, {}); }
  // `whose` goes before "option" in the message.
  void refuse_the_rest(std::string_view whose) const;

 private:
  Properties left_;
  Offset offset_;
  const char* illegal_;
  std::vector<std::string> known_;
};

}  // namespace rowcall::sql

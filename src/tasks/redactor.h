#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tasks/attempt.h"

namespace rowcall::tasks {

// Replaces secret values with [REDACTED]. It guards against accidents: code that can read a value can disguise it.
class Redactor {
 public:
  // The value, and the forms that common escaping gives it.
  void add(std::string_view value);
  void add(const Redactor& other) { forms_.insert(other.forms_.begin(), other.forms_.end()); }
  bool empty() const { return forms_.empty(); }

  // A text that `is_cut` may end with the start of a value.
  std::string redact(std::string_view text, bool is_cut = false) const;
  // How much of a text that is still growing can be masked by itself: whole lines, which end inside no value.
  std::size_t settled_length(std::string_view text) const;
  // Compact JSON, which stays valid: a number that holds a secret becomes a string.
  std::string redact_json(std::string_view json) const;
  // All that is only shown. Task values stay whole, and so do tables unless `tables_too`.
  void redact(Outcome& outcome, bool tables_too) const;

 private:
  struct Span {
    std::size_t begin;
    std::size_t end;
  };

  // In order, and apart from each other.
  std::vector<Span> find(std::string_view text, bool is_cut) const;
  // For text that is kept in pieces, where a value may lie across several.
  void redact_pieces(const std::vector<std::string*>& pieces, bool is_cut) const;

  std::set<std::string> forms_;
};

// Masks the passwords that can be known by where they stand, in all that is only shown.
void conceal_passwords(Outcome& outcome, bool tables_too);

}  // namespace rowcall::tasks

#include "model/dbt_commands.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "model/reference_syntax.h"

namespace rowcall::model {
namespace {

constexpr std::size_t argument_bytes_max = 130'048;

bool is_among(char each, std::string_view characters) { return characters.find(each) != std::string_view::npos; }

Error needs_shell(char each) {
  return Error({.code = "UNSUPPORTED_FEATURE",
                .message = fmt::format("no shell runs a dbt command, so it cannot give '{}' a meaning", each),
                .hint = "give each command an entry of its own, and put plain text in single quotes",
                .severity = Severity::warning});
}

std::optional<Reference> next_with_value(std::string_view text, std::size_t from) {
  std::optional<Reference> found = next_reference(text, from);
  while (found && found->subject == Subject::literal) found = next_reference(text, found->end());
  return found;
}

std::vector<std::string> words_of(std::string_view command, bool has_references) {
  std::optional<Reference> reference = has_references ? next_with_value(command, 0) : std::nullopt;
  std::vector<std::string> words;
  bool is_in_word = false;
  const auto word = [&]() -> std::string& {
    return std::exchange(is_in_word, true) ? words.back() : words.emplace_back();
  };
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char each = command[at];
    if (reference && reference->offset < at) reference = next_with_value(command, at);
    if (reference && reference->offset == at) {
      word() += reference->text;
      at = reference->end() - 1;
    } else if (quote != 0 && each == quote) {
      quote = 0;
    } else if (quote == 0 && is_among(each, "'\"")) {
      word();
      quote = each;
    } else if (quote == 0 && is_among(each, " \t\r\n")) {
      is_in_word = false;
    } else if (quote != '\'' && each == '\\' && at + 1 < command.size() &&
               (quote == 0 || is_among(command[at + 1], "\"\\$`\n"))) {
      if (command[++at] != '\n') word() += command[at];
    } else if (quote != '\'' && is_among(each, quote != 0 ? "$`" : is_in_word ? "$`;&|<>()" : "$`;&|<>()#")) {
      throw needs_shell(each);
    } else {
      word() += each;
    }
  }
  if (quote != 0) throw Error("INVALID_VALUE", fmt::format("the dbt command opens a {} that it does not close", quote));
  if (words.empty() || words.front() != "dbt")
    throw Error("INVALID_VALUE", "a command of a dbt_task must begin with dbt", {}, "for example: dbt run");
  words.erase(words.begin());
  return words;
}

std::string quoted_if_needed(const std::string& word) {
  const auto is_plain = [](char each) {
    return std::isalnum(static_cast<unsigned char>(each)) != 0 || is_among(each, "_-+=:,./@");
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char each : word) quoted += each == '\'' ? std::string(R"('\'')") : std::string(1, each);
  return quoted + "'";
}

}  // namespace

std::vector<std::string> dbt_arguments(std::string_view command) { return words_of(command, false); }

std::string resolve_dbt_command(std::string_view command,
                                const std::function<std::string(const std::string&)>& resolve) {
  std::string resolved = "dbt";
  for (const std::string& word : words_of(command, true)) {
    const std::string value = resolve(word);
    // A job's parameter may well be meant as one, such as --full-refresh. Rows are data.
    if (value.starts_with('-') && !word.starts_with('-') && word.find("job.parameters.") == std::string::npos) {
      throw Error("INVALID_VALUE", fmt::format("{} gives '{}', which dbt would take for an option", word,
                                               printable(first_characters(value, 40))));
    }
    if (value.size() > argument_bytes_max || value.find('\0') != std::string::npos)
      throw Error("INVALID_VALUE", fmt::format("{} gives a NUL or over 127 KiB, which no argument can hold", word));
    resolved += " " + quoted_if_needed(value);
  }
  return resolved;
}

}  // namespace rowcall::model

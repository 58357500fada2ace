#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/text.h"

// ${name} in the text of a statement. As on Databricks, widgets are pasted first and then settings.
namespace rowcall::tasks {

using FindValue = std::function<std::optional<std::string>(const std::string& name)>;

// Only a SQL cell takes $name, with no braces.
enum class BareNames { stay, are_widgets };

// Leaves the names that `widget` lacks. What it pastes is never taken for a name again, even by Spark. Throws Error for
// a value that would change the statement's structure.
std::string paste_widgets(std::string_view text, const Place& origin, const FindValue& widget, BareNames bare_names);

struct SettingSources {
  FindValue setting;
  FindValue variable;  // Of the environment.
  std::function<std::string(std::string_view value)> without_secrets;
};

// By Spark's rules: anywhere but in comments, and then in the values too. A setting that is not there gives empty text.
// Throws Error, with no place, for a value that leaves its quotes, adds a statement, or would give a secret away.
std::string paste_settings(std::string_view text, const SettingSources& sources);

// For SQL that is not in a notebook. Throws Error if ${name} names a parameter, or a setting that the text assigns.
void refuse_pasting(std::string_view text, const Place& origin, const TextMap& parameters);

}  // namespace rowcall::tasks

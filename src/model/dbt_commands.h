#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

// The commands of a dbt_task. They are quoted as for a shell, but none runs them.
namespace rowcall::model {

inline constexpr std::size_t dbt_commands_max = 10;

// The arguments after `dbt`. Throws Error if the command does not begin with that or leaves a quote open, and with the
// severity `warning` if it needs a shell.
std::vector<std::string> dbt_arguments(std::string_view command);

// The command with `resolve` applied to each argument, and quoted again. A reference is never split, so whatever it
// gives stays within its argument. Throws as above.
std::string resolve_dbt_command(std::string_view command,
                                const std::function<std::string(const std::string&)>& resolve);

}  // namespace rowcall::model

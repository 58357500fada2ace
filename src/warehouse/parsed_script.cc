#include "warehouse/parsed_script.h"

#include <fmt/format.h>

namespace rowcall::warehouse {

Parsed parse(Storage& storage, const Script& script) {
  Parsed parsed;
  for (const auto& [name, argument] : script.named) parsed.arguments[name] = {argument.text, argument.type};
  for (std::size_t i = 0; i < script.positional.size(); ++i)
    parsed.arguments[fmt::format("?{}", i + 1)] = {script.positional[i].text, script.positional[i].type};
  parsed.statements = Storage::Lease(storage)->plans.parse(script.text, parsed.arguments);
  return parsed;
}

const sql::Statement& only_statement(const Parsed& parsed, const Script& script) {
  const std::vector<sql::Statement>& statements = *parsed.statements;
  if (statements.size() == 1) return statements[0];
  if (statements.empty()) throw Error("PARSE_EMPTY_STATEMENT", "There is no statement.", script.origin);
  throw sql::locate({"PARSE_SYNTAX_ERROR", "Only one statement can be given here."}, statements[1].offset, script.text,
                    script.origin);
}

}  // namespace rowcall::warehouse

// Conditions, their handlers, and the statements that raise and inspect them.
#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/script/program.h"
#include "sql/script/script_parser.h"

namespace rowcall::sql {

bool ScriptParser::sees_handler() const { return sees("DECLARE EXIT HANDLER") || sees("DECLARE CONTINUE HANDLER"); }

std::string ScriptParser::sql_state() {
  accept("VALUE");
  const Offset offset = here();
  if (peek().kind != TokenKind::string) fail("a string");
  const std::string state = to_upper(string_value(take()));
  const bool is_plain = state.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == std::string::npos;
  if (is_plain && state.size() == 5 && !state.starts_with("00") && !state.starts_with("01") && !state.starts_with("XX"))
    return state;
  throw Fault(offset, "INVALID_SQLSTATE", "A SQLSTATE has five letters or digits, and cannot begin with 00, 01 or XX.");
}

void ScriptParser::declare_condition() {
  const Offset offset = here();
  take();
  const std::string name = to_upper(identifier());
  if (name.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != std::string::npos) {
    throw Fault(offset, "INVALID_ERROR_CONDITION_DECLARATION.SPECIAL_CHARACTER_FOUND",
                "The name of a condition has only letters, digits and underscores.");
  }
  take();
  if (!constructs_.back().conditions.emplace(name, accept("FOR SQLSTATE") ? sql_state() : "45000").second)
    throw Fault(offset, "DUPLICATE_CONDITION_IN_SCOPE",
                fmt::format("The block declares the condition {} twice.", name));
}

std::pair<std::string, std::string> ScriptParser::named_condition(const char* code) {
  const Offset offset = here();
  const std::string name = to_upper(join(plain_name(), "."));
  for (const Construct& outer : constructs_ | std::views::reverse) {
    if (const auto found = outer.conditions.find(name); found != outer.conditions.end()) return *found;
  }
  if (const auto state = find_sql_state(name)) return {name, std::string(*state)};
  throw Fault(offset, code,
              fmt::format("{} is neither a declared condition nor an error class that Rowcall knows.", name),
              "An error can also be named by its SQLSTATE.");
}

std::string ScriptParser::handled_condition() {
  if (accept("SQLEXCEPTION")) return std::string(any_exception);
  if (accept("NOT FOUND")) return std::string(not_found);
  if (accept("SQLSTATE")) return sql_state();
  return named_condition("INVALID_HANDLER_DECLARATION.CONDITION_NOT_FOUND").first;
}

void ScriptParser::declare_handler(std::size_t block) {
  const Offset offset = here();
  take();
  const bool continues = take().is("CONTINUE");
  expect("HANDLER FOR");
  const std::vector<std::string> conditions = list([&] { return handled_condition(); });
  const auto is_general = [](const std::string& each) { return each == any_exception || each == not_found; };
  if (std::ranges::any_of(conditions, is_general) && !std::ranges::all_of(conditions, is_general)) {
    throw Fault(offset, "INVALID_HANDLER_DECLARATION.INVALID_CONDITION_COMBINATION",
                "SQLEXCEPTION and NOT FOUND cannot share a handler with other conditions.");
  }
  const std::size_t head = add(Step::Jump{}, offset);
  std::vector<Handler>& handlers = std::get<Step::Enter>(steps_[block].action).handlers;
  for (const Handler& earlier : handlers) {
    const auto shared = std::ranges::find_first_of(conditions, earlier.conditions);
    if (shared != conditions.end())
      throw Fault(offset, "DUPLICATE_EXCEPTION_HANDLER", fmt::format("The block has two handlers for {}.", *shared));
  }
  handlers.push_back({conditions, head, 0, continues});
  frame_ = head;
  ++handler_depth_;
  script_statement();
  --handler_depth_;
  add(Step::Return{}, here());
  frame_ = block;
  point_here({head});
}

void ScriptParser::signal() {
  const Offset offset = here();
  Step::Signal raised;
  if (take().is("RESIGNAL")) {
    if (handler_depth_ == 0) throw Fault(offset, "INVALID_SQL_SYNTAX", "RESIGNAL can only be used in a handler.");
  } else {
    std::tie(raised.name, raised.sql_state) =
        accept("SQLSTATE") ? std::pair<std::string, std::string>{"USER_RAISED_EXCEPTION", sql_state()}
                           : named_condition("INVALID_SQL_SYNTAX");
    if (accept("SET MESSAGE_TEXT =")) {
      raised.message = expression();
    } else if (accept("SET MESSAGE_ARGUMENTS =")) {
      raised.arguments = expression();
    }
  }
  add(std::move(raised), offset);
}

void ScriptParser::diagnostics() {
  const Offset offset = here();
  expect("GET DIAGNOSTICS");
  const bool is_of_condition = sees("CONDITION") && peek(1).kind == TokenKind::number;
  if (is_of_condition) {
    take();
    if (peek().text != "1") fail("1");
    take();
    if (handler_depth_ == 0)
      throw Fault(offset, "INVALID_SQL_SYNTAX", "GET DIAGNOSTICS CONDITION can only be used in a handler.");
  }
  const std::string_view known =
      is_of_condition ? "CONDITION_IDENTIFIER RETURNED_SQLSTATE MESSAGE_TEXT MESSAGE_ARGUMENTS LINE_NUMBER"
                      : "ROW_COUNT TRANSACTION_ACTIVE";
  Step::Diagnostics result;
  result.items = list([&] {
    result.targets.push_back(name());
    expect("=");
    if (!peek().is_one_of(known)) fail("one of " + join(split(known, ' '), ", "));
    return to_upper(take().text);
  });
  add(std::move(result), offset);
}

}  // namespace rowcall::sql

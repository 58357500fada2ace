// Variables: the session's, and those of a script's blocks.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/binder/statements.h"

namespace rowcall::sql {
namespace {

// Where a variable is kept.
struct Slot {
  std::optional<std::size_t> frame;  // Nothing for the session.
  std::string name;

  bool operator==(const Slot&) const = default;
};

template <typename Session>
auto& variables_at(Session& session, const Slot& slot) {
  return slot.frame ? session.script.frames[*slot.frame].variables : session.variables;
}

bool names_session(const Path& qualifier) {
  return qualifier.empty() || qualifier == Path{"session"} || qualifier == Path{"system", "session"};
}

std::optional<Slot> find_slot(const SessionState& session, std::span<const std::string> name) {
  const Path qualifier(name.begin(), name.end() - 1);
  const std::vector<Frame>& frames = session.script.frames;
  for (std::size_t below = frames.size(); below > 0 && !frames[below - 1].is_dynamic; below -= frames[below].hides) {
    const Frame& frame = frames[--below];
    if ((qualifier.empty() || qualifier == Path{frame.label}) && frame.variables.contains(name.back()))
      return Slot{below, name.back()};
  }
  if (names_session(qualifier) && session.variables.contains(name.back())) return Slot{std::nullopt, name.back()};
  return std::nullopt;
}

Fault no_such_variable(const Path& name, const char* code, Offset offset) {
  return {offset, code, fmt::format("There is no variable {}.", quoted_name(name)), "Declare it first, with DECLARE."};
}

std::string variable_name(Binder& binder, const Name& name) {
  const Path given = lower_case(binder.parts(name));
  if (names_session({given.begin(), given.end() - 1})) return given.back();
  throw Fault(name.offset, "UNRESOLVED_VARIABLE", "Variables live in `system`.`session`.");
}

void change_session(Binder& binder, const BoundList& row,
                    std::function<void(SessionState&, const std::vector<Value>&)> change) {
  binder.plan.query = node(logical::Select{row}, binder.offset);
  binder.plan.folded_row = constant_row(*binder.plan.query);
  for (const BoundPtr& expr : row) binder.plan.columns.push_back({"", expr->type});
  binder.plan.change_session = std::move(change);
}

}  // namespace

const Variable* find_variable(const Binder& binder, const Path& name, std::size_t& parts_used) {
  for (parts_used = std::min<std::size_t>(name.size(), 3); binder.names.sees_session && parts_used > 0; --parts_used) {
    if (const auto slot = find_slot(binder.session, std::span(name).first(parts_used)))
      return &variables_at(binder.session, *slot).at(slot->name);
  }
  return nullptr;
}

void bind_statement(Binder& binder, const Declare& declare) {
  std::vector<Slot> slots;
  for (const Name& name : declare.names) {
    Slot& slot = slots.emplace_back(std::nullopt, variable_name(binder, name));
    if (binder.session.script.declares_locally()) slot.frame = binder.session.script.frames.size() - 1;
    if (!declare.or_replace && variables_at(binder.session, slot).contains(slot.name)) {
      throw Fault(name.offset, "VARIABLE_ALREADY_EXISTS", fmt::format("The variable `{}` already exists.", slot.name),
                  slot.frame ? "" : "Write DECLARE OR REPLACE.");
    }
  }
  const BoundPtr value =
      declare.value ? bind_expression(binder, *declare.value, {}, row_rules("DEFAULT")) : literal(Kind::null, {});
  const Type type = declare.type.value_or(value->type);
  change_session(binder, {cast(value, type)}, [slots, type](SessionState& session, const std::vector<Value>& row) {
    for (const Slot& slot : slots) variables_at(session, slot)[slot.name] = {type, row[0], row[0]};
  });
}

void bind_statement(Binder& binder, const SetVariables& set) {
  BoundList given;
  if (set.query) {
    // One scalar subquery of a struct, so that no row gives NULLs and two give an error.
    const BoundFrom source = as_source(binder, bind_query(binder, *set.query));
    if (source.columns.size() != set.names.size()) {
      throw Fault(binder.offset, "ASSIGNMENT_ARITY_MISMATCH",
                  fmt::format("The query gives {} for {}.", counted(std::ssize(source.columns), "column"),
                              counted(std::ssize(set.names), "variable")));
    }
    const BoundPtr packed = bind_call("#row", binder.offset, exprs_of(source.columns));
    const BoundPtr row = native(binder.offset, packed->type, "?",
                                {subquery(node(logical::Select{{packed}, source.from}, binder.offset))});
    for (const Field& field : packed->type.fields())
      given.push_back(bind_call("#subscript", binder.offset, {row, string_literal(field.name)}));
  }
  std::vector<Slot> slots;
  BoundList row;
  for (std::size_t i = 0; i < set.names.size(); ++i) {
    const Path name = lower_case(binder.parts(set.names[i]));
    const auto slot = find_slot(binder.session, name);
    if (!slot) throw no_such_variable(name, "UNRESOLVED_VARIABLE", set.names[i].offset);
    if (std::ranges::count(slots, *slot) > 0) {
      throw Fault(set.names[i].offset, "DUPLICATE_ASSIGNMENTS",
                  fmt::format("The variable `{}` is assigned twice.", slot->name));
    }
    const Variable& old = variables_at(binder.session, *slot).at(slot->name);
    slots.push_back(*slot);
    row.push_back(cast(set.query       ? given[i]
                       : set.values[i] ? bind_expression(binder, *set.values[i], {}, row_rules("SET VAR"))
                                       : literal(old.type, old.default_value),
                       old.type));
  }
  change_session(binder, row, [slots](SessionState& session, const std::vector<Value>& computed) {
    for (std::size_t i = 0; i < slots.size(); ++i)
      variables_at(session, slots[i]).at(slots[i].name).value = computed[i];
  });
}

void drop_variable(Binder& binder, const Name& given, bool if_exists) {
  const std::string name = variable_name(binder, given);
  if (!if_exists && !binder.session.variables.contains(name))
    throw no_such_variable({name}, "VARIABLE_NOT_FOUND", given.offset);
  binder.plan.change_session = [name](SessionState& session, const auto&) { session.variables.erase(name); };
}

}  // namespace rowcall::sql

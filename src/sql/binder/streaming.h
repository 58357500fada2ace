#pragma once

#include "sql/binder/queries.h"
#include "sql/streams.h"
#include "sql/syntax/statements.h"

// See sql/streams.h.
namespace rowcall::sql {

// bind_stream.cc
// What follows STREAM.
BoundFrom bind_stream(Binder& binder, const From& given);
// cloud_files_state, and the functions that DataFrames use. Nothing for any other name.
std::optional<BoundQuery> stream_function(Binder& binder, const std::string& name, const From::Function& given);
void bind_statement(Binder& binder, const StreamStep& step);

// stream_steps.cc
struct StatefulQuery {
  NodePtr query;
  bool aggregates = false;
  std::vector<std::vector<Type>> states;
  std::vector<logical::Insert> additions;  // To each state.
};
// Makes a stream's query that of one batch. Throws Fault for a step that a stream cannot take.
StatefulQuery with_state(Binder& binder, const NodePtr& query, const StreamBatch& batch);

// bind_refresh.cc
void bind_statement(Binder& binder, const Refresh& refresh);
// Throws Fault if only a refresh may do that to it.
void check_is_not_refreshed(const Object& table, std::string_view verb, Offset offset);

}  // namespace rowcall::sql

#pragma once

#include "sql/binder/expressions.h"
#include "sql/file_request.h"

namespace rowcall::sql {

BoundQuery bind_query(Binder& binder, const Query& given, OuterScope* outer = nullptr);
// The same, where nothing reads the names of its columns.
BoundQuery bind_unnamed(Binder& binder, const Query& given, OuterScope* outer = nullptr);
// The `carried` columns of the source follow those of the select list.
BoundQuery bind_select(Binder& binder, const Query::Select& given, const Query& whole, const BoundFrom& source,
                       int first_relation, OuterScope* outer, const Bindings& carried = {});
// Adds the query's LIMIT and OFFSET to its select, and puts that in its WITH.
BoundQuery bind_limits(Binder& binder, const Query& given, BoundQuery result, logical::With with = {});
BoundQuery combined(Binder& binder, const std::vector<BoundQuery>& inputs, const Query::SetOperation& given,
                    Offset offset);
BoundQuery converted(Binder& binder, const BoundQuery& relation, const std::vector<Field>& columns);
BoundPtr row_count(Binder& binder, const Expression& given, std::string_view clause);
// Nothing unless the query is one row of constants.
std::optional<BoundList> constant_row(const Node& query);

// Leaves the entries in the binder's names, and the body for the caller to set.
logical::With bind_with(Binder& binder, const Query& given, OuterScope* outer);
NodePtr with_body(logical::With with, NodePtr body, Offset offset);
// What follows FROM.
NodePtr read_cte(Binder& binder, Cte& cte, int relation, Offset offset);
Fault misplaced_recursion(Offset offset, std::string_view place);

BoundFrom bind_from(Binder& binder, const From& given, OuterScope* outer);
BoundFrom bind_step(Binder& binder, const BoundFrom& source, const From::Pivot& given, OuterScope* outer);
BoundFrom bind_step(Binder& binder, const BoundFrom& source, const From::Unpivot& given, OuterScope* outer);
BoundFrom bind_step(Binder& binder, BoundFrom left, const From::Join& given, OuterScope* outer);
BoundFrom bind_pipe(Binder& binder, const BoundFrom& source, const From::Pipe& given, int first_relation,
                    OuterScope* outer);
BoundQuery bind_view(Binder& binder, const Object& object, Offset offset);
// With the columns that its query gives now.
BoundQuery view_query(Binder& binder, const Object& object, Offset offset);
BoundFrom as_source(Binder& binder, const BoundQuery& relation, const Path& qualifier = {});
BoundFrom scan(Binder& binder, const ObjectPtr& table, const Alias& alias, Offset offset);
// All its rows and columns.
BoundQuery whole_table(Binder& binder, const ObjectPtr& table, Offset offset);
// Each row of the source, if there is one, beside each that the generator makes of it.
BoundFrom generate(Binder& binder, BoundFrom source, const BoundPtr& generator, const Alias& alias);
BoundFrom with_time_window(Binder& binder, BoundFrom source, const Query::Select& given, OuterScope* outer);
// Nothing unless it names a function of the user's, or one that reads files.
std::optional<BoundFrom> routine_table(Binder& binder, const From& given, OuterScope* outer);

// Files and information_schema. Null for any other name.
ObjectPtr derived_table(Binder& binder, const Name& name);
ObjectPtr information_table(Binder& binder, const Path& path, Offset offset);
const FoundFiles& find_files(Binder& binder, const FileRequest& given, Offset offset);
FileRequest as_of_session(FileRequest request);
FileRequest read_files_request(Binder& binder, const From& given);
FileRequest frame_files_request(Binder& binder, const From& given);

// The rows that the view holds, if it does.
std::optional<BoundQuery> cached_rows(Binder& binder, const ObjectPtr& view, Offset offset);
std::string cache_state(Binder& binder, const Name& name);
BoundFrom frame_source(Binder& binder, const From& given, OuterScope* outer);
BoundFrom framed(BoundFrom source, const Alias& alias, Offset offset);

// Does nothing if there are no names.
void rename_columns(std::vector<Field>& columns, const std::vector<std::string>& names, Offset offset);
// For a join or a pivot. Does nothing if there is no alias.
BoundFrom aliased(BoundFrom source, const Alias& alias, Offset offset);
// The generator's columns, under the names if there are any. `code` is that of the error if their number is wrong.
std::vector<Field> generator_columns(const BoundPtr& generator, const std::vector<std::string>& names,
                                     const char* code);

}  // namespace rowcall::sql

#pragma once

#include <set>

#include "base/json.h"
#include "sql/catalog.h"

// The features that a Delta table asks of its readers and writers.
namespace rowcall::warehouse {

using Features = std::set<std::string>;

// With those that an older protocol's numbers stand for.
Features features_of(const Json& protocol);
// These throw Error, with the name of a feature that Rowcall lacks.
void check_readable(const Json& protocol, const std::string& shown);
void check_writable(const Json& protocol, const Json& metadata, const std::string& shown);
// The least that has the features of `before`, which may be null, and those that the table needs.
Json protocol_for(const sql::Object& table, const Json& before);

}  // namespace rowcall::warehouse

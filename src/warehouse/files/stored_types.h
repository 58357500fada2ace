#pragma once

#include "sql/values/type.h"

// For the formats whose files state their columns' types.
namespace rowcall::warehouse {

// Whether a column of the one type can be read as the other. The fields of structs go by name.
bool is_readable_as(const sql::Type& stored, const sql::Type& wanted);
// Throws Error if one field has two types.
void merge_fields(std::vector<sql::Field>& merged, const std::vector<sql::Field>& added, bool by_name = true);

}  // namespace rowcall::warehouse

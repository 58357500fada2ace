#pragma once

#include "sql/binder/definitions.h"

// The statements that change neither rows nor the catalog.
namespace rowcall::sql {

void bind_statement(Binder& binder, const Idle& idle);
void bind_statement(Binder& binder, const Caching& given);
void bind_statement(Binder& binder, const Show& show);
void bind_statement(Binder& binder, const Describe& describe);
void bind_statement(Binder& binder, const Use& use_statement);
void bind_statement(Binder& binder, const Declare& declare);
void bind_statement(Binder& binder, const SetVariables& set);
void bind_statement(Binder& binder, const SetTimeZone& set);
void bind_statement(Binder& binder, const Setting& setting);

// Makes these the statement's result.
void give_rows(Binder& binder, const std::vector<Field>& columns, std::vector<std::vector<Value>> rows);

}  // namespace rowcall::sql

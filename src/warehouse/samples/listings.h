#pragma once

#include "warehouse/warehouse.h"

namespace rowcall::warehouse {

// The rows of samples.wanderbricks.properties. They are synthetic and the same on every machine. Only the columns,
// the number of rows of each type and the range and means of the prices follow Databricks' table.
SystemTable sample_properties();

}  // namespace rowcall::warehouse

#pragma once

#include "base/location_settings.h"
#include "model/fields.h"

namespace rowcall::bundle {

// Of a location that is a real store. Throws Error, with no place and no value of the file's.
StoreSettings read_store_settings(model::Node& entry, model::Fields& fields);

}  // namespace rowcall::bundle

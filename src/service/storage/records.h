#pragma once

#include "store/records.h"

namespace rowcall::store {
class Store;
}  // namespace rowcall::store

// The plain records that the service's interfaces take and give. The store itself stays opaque to their callers.
namespace rowcall::service {

using store::AccessList;
using store::attempt_run_id;
using store::AttemptRecord;
using store::ErrorGroup;
using store::Guarded;
using store::Id;
using store::Index;
using store::IterationRecord;
using store::JobFilter;
using store::JobKind;
using store::JobRecord;
using store::ListRecord;
using store::PassRecord;
using store::Permission;
using store::QueryRecord;
using store::RowChange;
using store::RunFilter;
using store::RunRecord;
using store::RunRequest;
using store::task_run_id;
using store::TaskRecord;
using store::TokenRecord;
using store::WarehouseChoice;

}  // namespace rowcall::service

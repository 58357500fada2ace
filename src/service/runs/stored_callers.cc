#include "service/runs/stored_callers.h"

#include <fmt/format.h>

#include "base/json.h"

namespace rowcall::service {

std::string seal_caller(const tasks::Caller& caller, Cipher& cipher) {
  TextMap environment = caller.environment;
  environment.erase("ROWCALL_TOKEN");
  std::string bytes;
  Json::to_cbor(Json::array({caller.folder.native(), environment}), bytes);  // They need not be UTF-8.
  return cipher.seal(bytes);
}

std::shared_ptr<const tasks::Caller> stored_caller(store::Store& store, store::Id run_id, Cipher& cipher) {
  const auto sealed = store.caller(run_id);
  if (!sealed) return nullptr;
  const auto bytes = cipher.unseal(*sealed);
  if (!bytes) {
    throw Error("CANNOT_RESUME",
                fmt::format("the variables of run {} were sealed with another key than the home's file `key`", run_id),
                {}, "restore that file, or cancel the run and repair it");
  }
  const Json json = Json::from_cbor(*bytes);
  return std::make_shared<tasks::Caller>(tasks::Caller{json.at(0).get<std::string>(), json.at(1)});
}

}  // namespace rowcall::service

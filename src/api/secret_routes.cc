// Secrets. Even their names need a full token.
#include "api/routes.h"
#include "base/secrecy.h"
#include "tasks/secrets.h"

namespace rowcall::api {
namespace {

const tasks::Secrets& secrets_of(const Call& call) { return call.site.service.runners().secrets(); }

Response create_scope(const Call& call) {
  if (call.input["scope_backend_type"].choice({"DATABRICKS", "AZURE_KEYVAULT"}) != "DATABRICKS")
    throw not_implemented("scopes that are backed by a key vault");
  secrets_of(call).create_scope(call.input["scope"].text());
  return done();
}

Response delete_scope(const Call& call) {
  secrets_of(call).delete_scope(call.input["scope"].text());
  return done();
}

Response list_scopes(const Call& call) {
  Json scopes = Json::array();
  for (const std::string& name : secrets_of(call).scopes())
    scopes.push_back({{"name", name}, {"backend_type", "DATABRICKS"}});
  return Json{{"scopes", std::move(scopes)}};
}

Response put_secret(const Call& call) {
  const Input text = call.input["string_value"];
  const Input bytes = call.input["bytes_value"];
  if (bool(text) == bool(bytes)) throw invalid("give exactly one of 'string_value' and 'bytes_value'");
  const Input& given = text ? text : bytes;
  // The usual refusal would quote the value.
  if (given.node().kind != model::Node::Kind::text) throw given.refuse("must be a string");
  const std::optional<std::string> value = text ? text.text() : from_base64(bytes.text());
  if (!value) throw bytes.refuse("is not base64");
  secrets_of(call).put(call.input["scope"].text(), call.input["key"].text(), *value);
  return done();
}

Response delete_secret(const Call& call) {
  secrets_of(call).remove(call.input["scope"].text(), call.input["key"].text());
  return done();
}

Response list_secrets(const Call& call) {
  Json secrets = Json::array();
  for (const ConfinedFolder::Entry& entry : secrets_of(call).list(call.input["scope"].text()))
    secrets.push_back({{"key", entry.name}, {"last_updated_timestamp", entry.modified_time}});
  return Json{{"secrets", std::move(secrets)}};
}

Response get_secret(const Call& call) {
  const std::string key = call.input["key"].text();
  const std::string value = secrets_of(call).get(call.input["scope"].text(), key);
  return Json{{"key", key}, {"value", to_base64(value)}};
}

}  // namespace

Routes secret_routes() {
  const std::string prefix = "/api/2.0/secrets";
  return {{"POST", prefix + "/scopes/create", Access::full, create_scope},
          {"POST", prefix + "/scopes/delete", Access::full, delete_scope},
          {"GET", prefix + "/scopes/list", Access::full, list_scopes},
          {"POST", prefix + "/put", Access::full, put_secret},
          {"POST", prefix + "/delete", Access::full, delete_secret},
          {"GET", prefix + "/list", Access::full, list_secrets},
          {"GET", prefix + "/get", Access::full, get_secret}};
}

}  // namespace rowcall::api

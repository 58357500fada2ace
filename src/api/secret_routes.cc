// Secrets, and who may use a scope. Even their names need a full token.
#include <fmt/format.h>

#include "api/permits.h"
#include "base/secrecy.h"
#include "tasks/secrets.h"

namespace rowcall::api {
namespace {

const tasks::Secrets& secrets_of(const Call& call) { return call.site.service.runners().secrets(); }

Response changed(const Call& call, std::string how) {
  call.audit("secret.change", "scope " + named_scope(call).key, std::move(how));
  return done();
}

Response create_scope(const Call& call) {
  if (call.input["scope_backend_type"].choice({"DATABRICKS", "AZURE_KEYVAULT"}) != "DATABRICKS")
    throw not_implemented("scopes that are backed by a key vault");
  const Input manager = call.input["initial_manage_principal"];
  manager.choice({"users"});
  secrets_of(call).create_scope(call.input["scope"].text());
  service::Permissions permissions = call.site.service.permissions();
  permissions.claim(call.actor, named_scope(call));
  if (manager) permissions.replace(call.actor, named_scope(call), {{users_group, service::Permission::manage}});
  return changed(call, "made");
}

Response delete_scope(const Call& call) {
  secrets_of(call).delete_scope(call.input["scope"].text());
  call.site.service.permissions().forget(named_scope(call));
  return changed(call, "deleted");
}

Response list_scopes(const Call& call) {
  Json scopes = Json::array();
  const std::vector<std::string> names = secrets_of(call).scopes();
  call.site.readers.read([&](const service::Reading& reading) {
    for (const std::string& name : names) {
      if (service::level_of(reading, call.actor, service::scope_object(to_lower(name))) >= service::Permission::view)
        scopes.push_back({{"name", name}, {"backend_type", "DATABRICKS"}});
    }
  });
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
  return changed(call, "wrote the key " + call.input["key"].text());
}

Response delete_secret(const Call& call) {
  secrets_of(call).remove(call.input["scope"].text(), call.input["key"].text());
  return changed(call, "deleted the key " + call.input["key"].text());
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

service::Guarded existing_scope(const Call& call) {
  secrets_of(call).list(call.input["scope"].text());  // Throws if there is none.
  return named_scope(call);
}

service::AccessList acls_of(const Call& call) {
  const service::Guarded scope = existing_scope(call);
  service::AccessList list;
  call.site.readers.read([&](const service::Reading& reading) { list = service::access_list(reading, scope); });
  return list;
}

PrincipalId named_principal(const Call& call) { return call.actor.team->existing(call.input["principal"].text()).id; }

Json acl_json(const Call& call, PrincipalId principal, service::Permission level) {
  return {{"principal", call.name_of(principal)},
          {"permission", service::level_name(service::Guarded::Kind::scope, level)}};
}

Response put_acl(const Call& call) {
  const service::Guarded scope = existing_scope(call);
  const service::Permission level = service::level_named(scope.kind, call.input["permission"].text());
  call.site.service.permissions().update(call.actor, scope, {{named_principal(call), level}});
  return done();
}

Response get_acl(const Call& call) {
  const service::AccessList list = acls_of(call);
  const PrincipalId principal = named_principal(call);
  if (!list.contains(principal))
    throw not_found(fmt::format("the scope has no entry for '{}'", call.name_of(principal)));
  return acl_json(call, principal, list.at(principal));
}

Response delete_acl(const Call& call) {
  get_acl(call);  // Throws if there is none.
  call.site.service.permissions().update(call.actor, named_scope(call),
                                         {{named_principal(call), service::Permission::none}});
  return done();
}

Response list_acls(const Call& call) {
  Json items = Json::array();
  for (const auto& [principal, level] : acls_of(call)) {
    if (call.actor.team->find(principal) != nullptr) items.push_back(acl_json(call, principal, level));
  }
  return Json{{"items", std::move(items)}};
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
          {"GET", prefix + "/get", Access::full, get_secret},
          {"POST", prefix + "/acls/put", Access::full, put_acl},
          {"POST", prefix + "/acls/delete", Access::full, delete_acl},
          {"GET", prefix + "/acls/get", Access::full, get_acl},
          {"GET", prefix + "/acls/list", Access::full, list_acls}};
}

}  // namespace rowcall::api

#include "bundle/store_settings.h"

#include <algorithm>

#include <fmt/format.h>

namespace rowcall::bundle {

StoreSettings read_store_settings(model::Node& entry, model::Fields& fields) {
  const auto invalid = [](std::string message, std::string hint = "") {
    return Error("INVALID_VALUE", std::move(message), {}, std::move(hint));
  };
  if (entry["store"].text.find("://") == std::string::npos) throw invalid("a real store needs its address as 'store'");
  StoreSettings store{Address::parse(entry["store"].text), fields.boolean(entry.find("writable")).value_or(false),
                      entry["credentials"].text};
  if (store.address.is_dbfs() || store.address.scheme == "gs")
    throw Error("UNSUPPORTED_FEATURE", "Rowcall reaches real stores only in S3 and Azure", {},
                "map this one to a folder");
  const bool is_s3 = store.address.scheme.starts_with("s3");
  const auto is_among = [](const std::string& word, const char* words) {
    return std::ranges::count(split(words, ' '), word) > 0;
  };
  if (!store.credentials.empty() &&
      !is_among(store.credentials, is_s3 ? "machine anonymous" : "machine anonymous azure_cli"))
    throw invalid("'credentials' is machine, anonymous, or for Azure azure_cli");
  const char* open_names = is_s3 ? "endpoint region access_key_id" : "endpoint client_id tenant_id";
  const char* secret_names = is_s3 ? "access_key_id secret_access_key session_token"
                                   : "account_key sas_token client_id tenant_id client_secret";
  for (const model::Node& setting : entry.children) {
    if (is_among(setting.key, "store writable credentials")) continue;
    if (is_among(setting.key, open_names) && !setting.text.empty()) {
      store.options[setting.key] = setting.text;
    } else if (!is_among(setting.key, secret_names)) {
      throw invalid(fmt::format("such a store has no setting '{}', or it is empty", setting.key));
    } else if (setting.children.size() == 2 && !setting["scope"].text.empty() && !setting["key"].text.empty()) {
      store.secrets[setting.key] = {setting["scope"].text, setting["key"].text};
    } else {
      throw invalid(fmt::format("'{}' must name a secret, as {{scope: SCOPE, key: KEY}}", setting.key),
                    "store its value with `rowcall secrets put SCOPE KEY`");
    }
  }
  return store;
}

}  // namespace rowcall::bundle

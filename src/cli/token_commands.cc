#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/text_table.h"
#include "service/access/tokens.h"

namespace rowcall::cli {

int create_token(const Context& context) {
  const Options& options = context.options;
  const std::string token = context.service->tokens().create(options.name, options.read_only);
  return answer(context, {{"name", options.name}, {"read_only", options.read_only}, {"token", token}}, token);
}

int list_tokens(const Context& context) {
  std::vector<service::TokenRecord> tokens;
  context.read([&](const service::Reading& reading) { tokens = service::stored_tokens(reading); });
  Json list = Json::array();
  TextTable table(context.console, {{"name"}, {"access"}, {"created", Look::number}});
  for (const service::TokenRecord& token : tokens) {
    list.push_back({{"name", token.name}, {"read_only", token.is_read_only}, {"create_time", token.create_time}});
    if (!context.options.json)
      table.add({token.name, token.is_read_only ? "read-only" : "full", format_local_time(token.create_time)});
  }
  if (context.options.json) return answer(context, list, "");
  table.finish();
  return exit_success;
}

int revoke_token(const Context& context) {
  const std::string& name = context.options.name;
  context.service->tokens().revoke(name);
  return answer(context, {{"name", name}}, fmt::format("Revoked '{}'", name));
}

}  // namespace rowcall::cli

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/text_table.h"
#include "service/access/tokens.h"

namespace rowcall::cli {

int create_token(const Context& context) {
  const Options& options = context.options;
  constexpr Millis day_ms = Millis{24} * 60 * 60 * 1000;
  service::TokenRecord wanted{.name = options.name,
                              .is_read_only = options.read_only,
                              .principal = context.named_principal().value_or(home_owner)};
  if (options.days) wanted.end_time = now_ms() + *options.days * day_ms;
  const std::string token = context.service->tokens().create(context.service->actor(), wanted);
  return answer(context, {{"name", options.name}, {"read_only", options.read_only}, {"token", token}}, token);
}

int list_tokens(const Context& context) {
  std::vector<service::TokenRecord> tokens;
  TeamPtr team;
  context.read([&](const service::Reading& reading) {
    tokens = service::stored_tokens(reading);
    team = service::stored_team(reading);
  });
  Json list = Json::array();
  TextTable table(context.console,
                  {{"name"}, {"user"}, {"access"}, {"created", Look::number}, {"expires", Look::number}});
  for (const service::TokenRecord& token : tokens) {
    const std::string user = team->name_of(token.principal);
    list.push_back({{"name", token.name},
                    {"read_only", token.is_read_only},
                    {"create_time", token.create_time},
                    {"user", user},
                    {"expiry_time", token.end_time ? Json(*token.end_time) : Json()}});
    if (!context.options.json)
      table.add({token.name, user, token.is_read_only ? "read-only" : "full", format_local_time(token.create_time),
                 token.end_time ? format_local_time(*token.end_time) : ""});
  }
  if (context.options.json) return answer(context, list, "");
  table.finish();
  return exit_success;
}

int revoke_token(const Context& context) {
  const std::string& name = context.options.name;
  context.service->tokens().revoke(context.service->actor(), name);
  return answer(context, {{"name", name}}, fmt::format("Revoked '{}'", name));
}

}  // namespace rowcall::cli

// The part of Store that says who may use the server. It holds only hashes.
#include "store/store.h"

namespace rowcall::store {

void Store::add_token(const TokenRecord& token) {
  database_.run("INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?, ?)", token.name, token.hash, token.is_read_only,
                token.create_time, token.principal, token.end_time, token.comment);
}

void Store::delete_token(std::string_view name) { database_.run("DELETE FROM tokens WHERE name = ?", name); }

std::vector<TokenRecord> Store::tokens() {
  Rows rows = database_.query(
      "SELECT name, hash, is_read_only, create_time, principal_id, end_time, comment FROM tokens ORDER BY name");
  std::vector<TokenRecord> tokens;
  while (rows.next()) {
    TokenRecord& token = tokens.emplace_back();
    rows.read(token.name, token.hash, token.is_read_only, token.create_time, token.principal, token.end_time,
              token.comment);
  }
  return tokens;
}

void Store::add_browser_session(std::string_view hash, std::string_view token_hash, Millis now, Millis end_time) {
  database_.run("DELETE FROM browser_sessions WHERE end_time <= ?", now);
  database_.run("INSERT INTO browser_sessions VALUES (?, ?, ?)", hash, token_hash, end_time);
}

void Store::delete_browser_session(std::string_view hash) {
  database_.run("DELETE FROM browser_sessions WHERE hash = ?", hash);
}

std::optional<std::string> Store::token_of_browser_session(std::string_view hash, Millis now) {
  return database_.find<std::string>("SELECT token_hash FROM browser_sessions WHERE hash = ? AND end_time > ?", hash,
                                     now);
}

}  // namespace rowcall::store

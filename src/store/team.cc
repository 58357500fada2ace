// The part of Store that keeps principals, their permissions, what runs needed, and the audit log.
#include "base/text.h"
#include "store/store.h"

namespace rowcall::store {

std::vector<Principal> Store::principals() {
  std::map<PrincipalId, Principal> all;
  for (Rows rows = database_.query("SELECT id, kind, name, display_name, is_active, is_deleted FROM principals");
       rows.next();) {
    Principal each;
    rows.read(each.id, each.kind, each.name, each.display_name, each.is_active, each.is_deleted);
    all[each.id] = each;
  }
  for (Rows rows = database_.query("SELECT group_id, member_id FROM memberships"); rows.next();) {
    Principal& group = all[rows.get<PrincipalId>()];
    group.members.insert(rows.get<PrincipalId>());
  }
  std::vector<Principal> listed;
  for (auto& [id, each] : all) listed.emplace_back(std::move(each)).id = id;
  return listed;
}

void Store::save_principal(const Principal& principal) {
  if (!principal.is_built_in()) {
    database_.run("REPLACE INTO principals VALUES (?, ?, ?, ?, ?, ?)", principal.id, principal.kind, principal.name,
                  principal.display_name, principal.is_active, principal.is_deleted);
  }
  database_.run("DELETE FROM memberships WHERE group_id = ?", principal.id);
  for (const PrincipalId member : principal.members)
    database_.run("INSERT INTO memberships VALUES (?, ?)", principal.id, member);
  if (!principal.is_deleted) return;
  database_.run("DELETE FROM memberships WHERE member_id = ?", principal.id);
  database_.run("DELETE FROM tokens WHERE principal_id = ?", principal.id);
  database_.run("DELETE FROM permissions WHERE principal_id = ? AND level != ?", principal.id, Permission::own);
}

AccessList Store::access_list(const Guarded& object) {
  AccessList list;
  for (Rows rows = database_.query("SELECT principal_id, level FROM permissions WHERE kind = ? AND key = ?",
                                   object.kind, object.key);
       rows.next();) {
    Permission& level = list[rows.get<PrincipalId>()];
    rows.read(level);
  }
  return list;
}

void Store::set_access_list(const Guarded& object, const AccessList& list) {
  database_.run("DELETE FROM permissions WHERE kind = ? AND key = ?", object.kind, object.key);
  for (const auto& [principal, level] : list)
    database_.run("INSERT INTO permissions VALUES (?, ?, ?, ?)", object.kind, object.key, principal, level);
}

void Store::delete_access_lists_below(const Guarded& folder) {
  // '0' is the character after '/'.
  database_.run("DELETE FROM permissions WHERE kind = ?1 AND key > ?2 || '/' AND key < ?2 || '0'", folder.kind,
                folder.key);
}

void Store::move_access_lists(const Guarded& folder, const Guarded& to) {
  database_.run(
      "UPDATE OR REPLACE permissions SET key = ?3 || substr(key, length(?2) + 1) "
      "WHERE kind = ?1 AND (key = ?2 OR (key > ?2 || '/' AND key < ?2 || '0'))",
      folder.kind, folder.key, to.key);
}

std::vector<std::string> Store::keys_with_permission(Guarded::Kind kind, PrincipalId principal) {
  std::vector<std::string> keys;
  for (Rows rows = database_.query("SELECT key FROM permissions WHERE principal_id = ? AND kind = ?", principal, kind);
       rows.next();)
    keys.push_back(rows.get<std::string>());
  return keys;
}

void Store::add_need(Id run_id, const Need& need) {
  database_.run("INSERT OR IGNORE INTO needs VALUES (?, ?, ?)", run_id, need.privilege, need.securable);
}

Needs Store::needs_of_family(Id run_id) {
  Rows rows = database_.query(
      "WITH RECURSIVE family (id) AS (SELECT ? UNION ALL SELECT runs.id FROM runs JOIN family ON parent_run_id = "
      "family.id) SELECT privilege, securable FROM needs WHERE run_id IN family",
      run_id);
  Needs needs;
  for (Need each; rows.next(); needs.insert(each)) rows.read(each.privilege, each.securable);
  return needs;
}

void Store::add_to_audit(const AuditEntry& entry, Millis now) {
  constexpr Millis kept_ms = Millis{365} * 24 * 60 * 60 * 1000;
  constexpr std::size_t characters_max = 10'000;
  // Two go for each that comes, so that no one entry pays for a long pause.
  database_.run("DELETE FROM audit WHERE id IN (SELECT id FROM audit ORDER BY id LIMIT 2) AND time < ?", now - kept_ms);
  database_.run("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?)", now, entry.principal, entry.action,
                first_characters(entry.object, characters_max), first_characters(entry.details, characters_max),
                entry.is_denied);
}

std::optional<AuditRecord> Store::audit_after(Id id) {
  Rows rows = database_.query(
      "SELECT id, time, principal_id, action, object, details, is_denied FROM audit WHERE id > ? ORDER BY id LIMIT 1",
      id);
  if (!rows.next()) return std::nullopt;
  AuditRecord record;
  AuditEntry& entry = record.entry;
  rows.read(record.id, record.time, entry.principal, entry.action, entry.object, entry.details, entry.is_denied);
  return record;
}

}  // namespace rowcall::store

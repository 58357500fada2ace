#pragma once

#include "sql/grants.h"
#include "warehouse/catalog.h"

namespace rowcall::warehouse {

// The catalog held still, for questions of privilege outside a statement.
class CatalogGrants final : public sql::Objects {
 public:
  CatalogGrants(Catalog& catalog, Actor actor)
      : catalog_(catalog), reading_(catalog.read()), actor_(std::move(actor)) {}

  sql::ObjectPtr find(const sql::Path& path) const override { return catalog_.find(path); }
  std::vector<sql::ObjectPtr> descendants(const sql::Path& path) const override { return catalog_.descendants(path); }
  const Actor& actor() const { return actor_; }

  // Throws UsageError PERMISSION_DENIED, which names the missing privilege.
  void check_files(const Address& address, bool writes, Needs* needs) const {
    for (const sql::Requirement& each : file_requirements(*this, address, writes)) {
      if (needs != nullptr) needs->insert(need_of(each));
      if (!holds(*this, actor_, each)) throw UsageError(permission_denied, "User " + lack_of(each));
    }
  }

 private:
  const Catalog& catalog_;
  Catalog::Reading reading_;
  Actor actor_;
};

}  // namespace rowcall::warehouse

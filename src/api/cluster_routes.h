#pragma once

#include "api/routes.h"
#include "service/warehouses/warehouses.h"

// What the routes for warehouses, statements and tables answer about a Spark cluster.
namespace rowcall::api {

// Null for the embedded warehouse, which is also what an unknown id stands for. Grants do not reach a cluster, so this
// throws UsageError if it is one and the caller is no administrator.
service::Cluster cluster_with_id(const Call& call, const std::string& id);

// Without their states, for which each would have to be asked.
Json clusters_json(const Call& call);
Json cluster_state_json(const Call& call, const service::Cluster& cluster);

// Without columns, which take a request for each table.
Json cluster_catalogs_json(const Call& call, const service::Cluster& cluster);
// The table that the path names, with as many of its rows as are asked for.
Json cluster_table_json(const Call& call, const service::Cluster& cluster, std::optional<std::size_t> rows);

}  // namespace rowcall::api

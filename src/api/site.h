#pragma once

#include <stop_token>

#include "api/dbfs_uploads.h"
#include "api/request_counts.h"
#include "api/search_cache.h"
#include "api/settings.h"
#include "api/statements.h"
#include "base/secrecy.h"
#include "service/previews/cell_sessions.h"
#include "service/service.h"

namespace rowcall::api {

// What the routes share.
class Site {
 public:
  Site(service::Service& service, Settings settings, service::Runs::Caller caller,
       warehouse::SessionOptions session_options = {});

  // Settings that are not saved yet need their editor, since they may name only what the editor may read.
  service::JobFinder finder(std::optional<Actor> editor = std::nullopt) const {
    return service::JobFinder(service.home(), std::move(editor));
  }

  service::Service& service;
  const Settings settings;
  const service::Runs::Caller caller;               // Of every run that the server starts.
  const warehouse::SessionOptions session_options;  // For statements. The server of an attempt has that attempt's.
  std::stop_source stopping;
  service::Readers readers;
  Statements statements;
  const std::string link_secret = random_hex(32);  // Signs the addresses of results.
  service::CellSessions cell_sessions;
  std::mutex notebook_saves;  // Makes one step of checking a notebook's version and replacing it.
  DbfsUploads uploads;
  SearchCache searches;
  RequestCounts requests;
};

}  // namespace rowcall::api

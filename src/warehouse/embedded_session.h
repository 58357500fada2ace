#pragma once

#include <memory>

#include "warehouse/storage.h"

namespace rowcall::warehouse {

std::unique_ptr<Session> make_session(Storage& storage, SessionOptions options, sql::SessionState state = {});

}  // namespace rowcall::warehouse

#pragma once

#include "service/service.h"

namespace rowcall::cli {

// Lets an attempt open a server of its own on loopback, whether or not this process is `rowcall serve`.
void offer_task_servers(service::Service& service);

}  // namespace rowcall::cli

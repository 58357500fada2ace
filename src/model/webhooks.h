#pragma once

#include "model/job.h"
#include "model/report.h"

namespace rowcall::model {

// Reads the `webhook_notifications` and `notification_settings` of a job or a task.
Webhooks read_webhooks(Node& settings, Report& report);
// From a job's stored settings.
Webhooks webhooks_of(const std::string& settings_json);

}  // namespace rowcall::model

#pragma once

#include "model/job.h"
#include "model/report.h"

namespace rowcall::model {

// Reads the `webhook_notifications`, `email_notifications`, `notification_settings` and `health` of a job or a task.
Notifications read_notifications(Node& settings, Report& report);
// From a job's stored settings.
Notifications notifications_of(const std::string& settings_json);

}  // namespace rowcall::model

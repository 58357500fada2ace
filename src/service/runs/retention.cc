#include "service/runs/retention.h"

#include "service/storage/existing.h"

namespace rowcall::service {
namespace {

constexpr std::string_view days_setting = "retention_days";

}  // namespace

std::optional<std::int64_t> Retention::days() {
  std::optional<std::string> text;
  owner_.peek([&](store::Store& store) { text = store.setting(days_setting); });
  return parse_integer(text.value_or(""));
}

void Retention::set_days(std::optional<std::int64_t> days) {
  const auto text = days ? std::optional(std::to_string(*days)) : std::nullopt;
  owner_.write([&](store::Store& store) { store.set_setting(days_setting, text); });
}

std::int64_t Retention::apply() {
  constexpr Millis day_ms = Millis{24} * 60 * 60 * 1000;
  std::int64_t deleted = 0;
  if (const auto kept = days())
    owner_.write([&](store::Store& store) { deleted = store.delete_runs_before(now_ms() - *kept * day_ms); });
  return deleted;
}

bool Retention::delete_run(Id run_id) {
  bool has_ended = false;
  owner_.write([&](store::Store& store) {
    has_ended = engine::has_ended(existing_run(store, run_id).state.state);
    if (has_ended) store.delete_run(run_id);
  });
  return has_ended;
}

}  // namespace rowcall::service

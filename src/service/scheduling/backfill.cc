#include "service/scheduling/backfill.h"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "base/json.h"
#include "base/secrecy.h"
#include "engine/graph.h"
#include "model/reference_time.h"
#include "sql/values/datetime.h"
#include "store/store.h"

namespace rowcall::service {
namespace {

constexpr Millis hour_ms = Millis{60} * 60 * 1000;
constexpr Millis day_ms = 24 * hour_ms;

UsageError wrong_usage(std::string message, std::string hint = {}) {
  return {"INVALID_USAGE", std::move(message), {}, std::move(hint)};
}

constexpr std::size_t date_size = std::string_view("2026-01-31").size();

// Spark's reader also takes a year or a time of day alone, which here would more likely be a slip.
Millis read_time(std::string_view flag, const std::string& text) {
  const bool begins_with_date = text.size() >= date_size && text[4] == '-' && text[7] == '-';
  std::optional<std::int64_t> micros;
  try {
    if (begins_with_date) micros = sql::parse_timestamp(text, true);
  } catch (const std::exception&) {
    micros.reset();  // A zone's name.
  }
  if (micros && *micros >= 0) return *micros / 1000;
  throw wrong_usage(
      fmt::format("{} takes a date from 1970 on, such as 2026-01-31 or 2026-01-31T06:00, not '{}'", flag, text));
}

model::TimeShift read_step(std::string_view text) {
  constexpr std::pair<std::string_view, model::TimeShift> units[] = {
      {"hours", {0, hour_ms}}, {"days", {0, day_ms}}, {"weeks", {0, 7 * day_ms}}, {"months", {1, 0}}};
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::int64_t count = digits == 0 ? 1 : parse_integer(text.substr(0, digits)).value_or(0);
  const std::string unit = to_lower(trim(text.substr(digits)));
  for (const auto& [name, one] : units) {
    // "m" could as well mean minutes.
    if (count >= 1 && count <= 1000 && !unit.empty() && unit != "m" && name.starts_with(unit))
      return {count * one.months, count * one.span};
  }
  throw wrong_usage(fmt::format("--every takes from 1 to 1,000 hours, days, weeks or months, not '{}'", text),
                    "such as day, 6h, 2w or 3mo");
}

}  // namespace

std::vector<Millis> backfill_times(const std::string& from, const std::string& to, const std::string& step) {
  const Millis first = read_time("--from", from);
  const Millis last = read_time("--to", to) + (to.size() == date_size ? day_ms - 1 : 0);
  const model::TimeShift one = read_step(step);
  if (last < first) throw wrong_usage(fmt::format("--to is {}, which is before --from", to));
  std::vector<Millis> times;
  for (std::int64_t count = 0;; ++count) {
    // Each from the first, so that a range from the 31st comes back to the 31st.
    const Millis time =
        *parse_integer(model::format_time(first, {count * one.months, count * one.span}, "timestamp_ms"));
    if (time > last) return times;
    if (times.size() == backfill_runs_max) {
      throw UsageError("LIMIT_EXCEEDED",
                       fmt::format("the range has more steps than the limit of {}", with_commas(backfill_runs_max)), {},
                       "backfill it in parts");
    }
    times.push_back(time);
  }
}

Backfill::Backfill(Runs& runs, JobVersion version, store::RunRequest request, std::string name)
    : owner_(runs), runs_(runs), version_(std::move(version)), request_(std::move(request)), name_(std::move(name)) {
  engine::Graph(version_.job()).select(request_.only);
  for (const auto& [parameter, value] : parameters(0)) {
    if (value.find("{{backfill") != std::string::npos) {
      throw wrong_usage(fmt::format("'{}' has a reference that backfills lack: {}", parameter, value),
                        "the parts are such as {{backfill.iso_date}} and {{backfill.iso_datetime}}");
    }
  }
  const auto refers = [](const std::string& text) { return model::resolve_backfill(text, 0) != text; };
  bool is_told = std::ranges::any_of(version_.job().tasks, refers, &model::Task::settings_json);
  TextMap written = request_.parameters;
  written.insert(version_.job().parameters.begin(), version_.job().parameters.end());
  for (const auto& [parameter, value] : written) is_told |= refers(value);
  if (is_told) return;
  throw UsageError("NO_BACKFILL_REFERENCE", "nothing refers to {{backfill...}}, so every run would do the same", {},
                   "pass the date to one of the job's parameters, as in --param 'day={{backfill.iso_date}}'");
}

std::string Backfill::token(Millis time) const {
  return fmt::format("backfill/{}/{}", sha256_hex(to_text(Json::array({name_, parameters(time), request_.only}))),
                     time);
}

TextMap Backfill::parameters(Millis time) const {
  TextMap resolved = request_.parameters;
  for (auto& [name, value] : resolved) value = model::resolve_backfill(value, time);
  return resolved;
}

Backfill::Part Backfill::plan(Millis time) const {
  Part part{time};
  std::optional<store::RunRecord> run;
  bool is_done = false;
  owner_.peek([&](store::Store& store) {
    part.run_id = store.run_of_token(version_.id, token(time));
    if (part.run_id) run = store.find_run(*part.run_id);
    if (!run) return;
    is_done = store.runs_with_undone_work(run->id).empty();
    part.overtaken_by = run->overtaken_by;
  });
  if (!part.run_id) return part;
  if (!run || is_done) {  // A run that had not succeeded loses its token when it is deleted.
    part.action = Action::none;
  } else if (engine::has_ended(run->state.state)) {
    part.action = Action::repair;
  } else {
    part.action = runs_.is_live(run->id) ? Action::await : Action::resume;
  }
  return part;
}

void Backfill::begin(Part& part, const Runs::Caller& caller) const {
  if (part.action == Action::start) {
    store::RunRequest request = request_;
    request.parameters = parameters(part.time);
    request.queue = true;
    request.trigger.details["backfill"] = std::to_string(part.time);
    part.run_id = runs_.start(version_, std::move(request), caller, token(part.time));
  } else if (part.action == Action::resume) {
    runs_.resume(caller, part.run_id);
  } else if (part.action == Action::repair) {
    runs_.repair(*part.run_id, version_, {.concurrency = request_.concurrency, .mends_children = true}, caller);
  }
}

std::optional<engine::RunState> Backfill::state_of(const Part& part) const {
  std::optional<store::RunRecord> run;
  owner_.peek([&](store::Store& store) {
    if (part.run_id) run = store.find_run(*part.run_id);
    if (!run || run->state.state != engine::State::success) return;
    if (const auto children = store.runs_with_undone_work(run->id); !children.empty()) {
      run->state.state = engine::State::success_with_failures;
      run->state.message = fmt::format("Child run {} had failures.", children.front());
    }
  });
  return run ? std::optional(run->state) : std::nullopt;
}

}  // namespace rowcall::service

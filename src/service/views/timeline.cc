

#include <algorithm>
#include <map>

#include "service/views/run_view.h"
#include "store/store.h"

namespace rowcall::service {
namespace {

constexpr Millis slices_max = 120;
constexpr std::ptrdiff_t slowest_max = 25;

struct Span {
  store::Index index = 0;
  Millis start = 0;
  Millis end = 0;
  int number = 0;
  engine::State state = engine::State::running;

  Millis duration() const { return end - start; }
};

std::map<int, std::vector<Span>> spans_by_pass(store::Store& store, store::Id task_id, Millis now) {
  std::map<int, std::vector<Span>> passes;
  for (std::pair<store::Index, int> next;;) {
    const auto page = store.attempts_from(task_id, next.first, next.second, 1000);
    if (page.empty()) return passes;
    for (const auto& [index, attempt] : page) {
      const Millis end = std::max(has_ended(attempt.state) ? attempt.end_time : now, attempt.start_time);
      passes[attempt.pass].push_back({index, attempt.start_time, end, attempt.number, attempt.state});
    }
    next = {page.back().first, page.back().second.number + 1};
  }
}

Json slices_json(const std::vector<Span>& spans, Millis start, Millis slice_ms, Millis count) {
  std::vector<Millis> busy_ms(count);
  std::vector<std::int64_t> failures(count);
  for (const Span& span : spans) {
    const Millis last = std::min((span.end - start) / slice_ms, count - 1);
    for (Millis slice = (span.start - start) / slice_ms; slice <= last; ++slice) {
      const Millis from = start + slice * slice_ms;
      busy_ms[slice] += std::min(span.end, from + slice_ms) - std::max(span.start, from);
    }
    failures[last] += failed(span.state) ? 1 : 0;
  }
  Json slices = Json::array();
  for (Millis slice = 0; slice < count; ++slice)
    slices.push_back({{"busy_ms", busy_ms[slice]}, {"failed", failures[slice]}});
  return slices;
}

}  // namespace

Json TaskView::timeline_json(std::optional<int> pass, Millis now) const {
  auto passes = spans_by_pass(*store_, id, now);
  Json json{{"repairs", Json::array()}, {"attempts", 0}, {"slices", Json::array()}, {"slowest", Json::array()}};
  for (const auto& [number, spans] : passes) json["repairs"].push_back(number);
  const auto chosen = pass ? passes.find(*pass) : passes.begin();
  if (chosen == passes.end()) return json;
  std::vector<Span>& spans = chosen->second;
  std::ranges::stable_sort(spans, std::greater(), &Span::duration);
  const Millis start = std::ranges::min(spans, {}, &Span::start).start;
  const Millis length = std::max<Millis>(std::ranges::max(spans, {}, &Span::end).end - start, 1);
  const Millis slice_ms = (length + slices_max - 1) / slices_max;
  json.update({{"repair", chosen->first},
               {"attempts", spans.size()},
               {"start_time", start},
               {"slice_ms", slice_ms},
               {"slices", slices_json(spans, start, slice_ms, (length + slice_ms - 1) / slice_ms)},
               {"median_ms", spans[spans.size() / 2].duration()},
               {"p95_ms", spans[spans.size() / 20].duration()}});
  spans.resize(std::min(std::ssize(spans), slowest_max));
  for (const Span& span : spans) {
    json["slowest"].push_back({{"index", span.index},
                               {"attempt_number", span.number},
                               {"input", raw_json(store_->input(*this, span.index))},
                               {"state", name_of(span.state)},
                               {"start_time", span.start},
                               {"end_time", span.end}});
  }
  return json;
}

}  // namespace rowcall::service

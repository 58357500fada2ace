#include "warehouse/streams/session_streams.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/finally.h"
#include "base/text.h"
#include "sql/binder/registered_functions.h"
#include "sql/plan/literals.h"
#include "sql/quoting.h"
#include "warehouse/streams/file_schema.h"

namespace rowcall::warehouse {
namespace {

bool is_unlisted(const sql::ObjectsByName::value_type& each) {
  return each.second->path[0].starts_with(sql::unlisted_prefix);
}

// Local rows, UDFs and caches belong to the process, whichever of its streams made them.
void move_unlisted(sql::ObjectsByName& from, sql::ObjectsByName& to) {
  std::ranges::copy_if(from, std::inserter(to, to.end()), is_unlisted);
  std::erase_if(from, is_unlisted);
}

std::string line_of(const Stream& stream, const Stream::Progress& progress) {
  const std::string start = fmt::format("Stream to {}: ", stream.definition().sink.shown);
  if (!progress.has_run) return start + "nothing new";
  std::optional<std::int64_t> files;
  std::int64_t rows = 0;
  for (const Stream::SourceProgress& source : progress.sources) {
    if (source.files) files = files.value_or(0) + *source.files;
    rows += source.rows;
  }
  return fmt::format("{}batch {}, {}{}", start, progress.batch, files ? counted(*files, "file") + ", " : "",
                     counted(rows, "row"));
}

Json json_of(const Stream& stream, const Stream::Progress& progress) {
  const auto source = [](const Stream::SourceProgress& each) {
    return Json{{"description", each.description},
                {"startOffset", each.start},
                {"endOffset", each.end},
                {"numInputRows", each.rows},
                {"numInputFiles", each.files ? Json(*each.files) : Json()},
                {"metrics",
                 {{"numFilesOutstanding", std::to_string(each.backlog.files)},
                  {"numBytesOutstanding", std::to_string(each.backlog.bytes)}}}};
  };
  return {{"batch", progress.batch},
          {"has_run", progress.has_run},
          {"sources", sql::mapped(progress.sources, source)},
          {"line", line_of(stream, progress)}};
}

Call call_of(std::string_view verb, const std::string& name, std::int64_t number) {
  return warehouse::call_of(fmt::format("{} a stream", verb), fmt::format("{} {}", name, number));
}

}  // namespace

void SessionStreams::define(StreamDefinition definition) {
  const std::string name = definition.name;
  definition.query = state_.views.at(name);
  streams_.erase(name);
  streams_.try_emplace(name, std::move(definition), state_);
  Scope& scope = waiting_[name] = {state_, changes_ != nullptr ? changes_->baseline() : SessionChanges::Baseline()};
  std::erase_if(scope.state.views, is_unlisted);
  std::erase_if(scope.baseline.views, is_unlisted);
}

void SessionStreams::enter(const std::string& name) {
  if (name == current_) return;
  auto scope = waiting_.extract(waiting_.contains(name) ? name : "");
  if (!scope) return;
  std::swap(state_, scope.mapped().state);
  move_unlisted(scope.mapped().state.views, state_.views);
  if (changes_ != nullptr) {
    std::swap(changes_->baseline(), scope.mapped().baseline);
    move_unlisted(scope.mapped().baseline.views, changes_->baseline().views);
  }
  std::swap(current_, scope.key());
  waiting_.insert(std::move(scope));
}

Stream& SessionStreams::named(const std::string& name) {
  const auto found = streams_.find(name);
  if (found == streams_.end()) throw Error("TABLE_OR_VIEW_NOT_FOUND", "This batch is of another session's stream.");
  return found->second;
}

Json SessionStreams::call(std::string_view verb, const std::string& name, std::int64_t number,
                          const std::stop_token& stop, const std::function<Json(const StreamContext&, Stream&)>& work) {
  const auto live = [&](const std::vector<Json>& steps) {
    const Storage::Lease lease(storage_);
    return steps.empty() ? work({storage_, lease, options_, stop, notes_}, named(name)) : Json();
  };
  return options_.track != nullptr ? options_.track->once(call_of(verb, name, number), live) : live({});
}

// So that a resumed attempt is given the batches that it has had, even if they made no write.
void SessionStreams::add_receipt(Connection& connection) {
  if (Track* track = options_.track)
    Receipts::add(connection, {storage_.receipts.issue(track->journal().key(), track->issue(Json(true)), {})});
}

Json SessionStreams::start(const std::string& name, const std::stop_token& stop) {
  return call("start", name, 0, stop, [&](const StreamContext& context, Stream& stream) {
    if (const auto earlier = stream.start(context)) return Json{{"earlier", *earlier}};
    if (options_.track != nullptr) options_.track->note_files(stream.files_used(context));
    return Json{{"id", stream.id()}};
  });
}

Json SessionStreams::next(const std::string& name, std::int64_t round, bool may_wait, const std::stop_token& stop) {
  if (may_wait && options_.track != nullptr && options_.track->is_replaying()) {
    if (!options_.track->will_recall(call_of("go on with", name, round))) return nullptr;
  } else if (may_wait && !named(name).has_news({storage_, Storage::Lease(storage_), options_, stop, notes_})) {
    return nullptr;
  }
  Json found = call("go on with", name, round, stop,
                    [](const StreamContext& context, Stream& stream) { return json_of(stream, stream.next(context)); });
  if (found["has_run"]) named(name).note_open(found["batch"]);
  return found;
}

Json SessionStreams::end_batch(const std::string& name, std::int64_t batch, const std::stop_token& stop) {
  const Finally ended([&open = named(name)] { open.note_open(-1); });
  return call("end a batch of", name, batch, stop, [&](const StreamContext& context, Stream& stream) {
    stream.end_batch(context, batch, std::bind_front(&SessionStreams::add_receipt, this));
    if (options_.track != nullptr) options_.track->note_commit();
    return Json();
  });
}

Json SessionStreams::stop(const std::string& name, const std::stop_token& stop) {
  return call("stop", name, 0, stop, [&](const StreamContext& context, Stream& stream) {
    if (stream.stop(context, std::bind_front(&SessionStreams::add_receipt, this)) && options_.track != nullptr)
      options_.track->note_commit();
    return Json();
  });
}

sql::StreamBatch SessionStreams::batch(const Storage::Lease& lease, const std::string& name, std::int64_t number,
                                       const std::stop_token& stop) {
  return named(name).batch({storage_, lease, options_, stop, notes_}, number);
}

sql::Uses SessionStreams::refresh_lock(const sql::Path& table) {
  return {{{"/", "refresh", join(table, ".")}, sql::Access::exclusive}};
}

std::vector<std::string> SessionStreams::refresh(const sql::Path& table,
                                                 const std::function<void(const Script&)>& write,
                                                 const std::stop_token& stop) {
  std::vector<std::string> lines;
  while (true) {
    try {
      catch_up(table, write, stop, lines);
      return lines;
    } catch (const SchemaHasGrown&) {
      continue;  // As on Databricks, it starts again by itself with the new columns.
    }
  }
}

void SessionStreams::catch_up(const sql::Path& table, const std::function<void(const Script&)>& write,
                              const std::stop_token& stop, std::vector<std::string>& lines) {
  const auto in_context = [&](const auto& work) {
    const Storage::Lease lease(storage_);
    return work(StreamContext{storage_, lease, options_, stop, notes_});
  };
  const std::string name = std::string(sql::unlisted_prefix) + "refresh";
  const Finally ending([&] { streams_.erase(name); });
  Stream& stream = *in_context([&](const StreamContext& context) {
    const std::vector<sql::ObjectPtr> found = context.lease->catalog.list(table);
    if (found.empty() || found[0]->refresh != sql::Object::Refresh::streaming)
      throw Error("TABLE_OR_VIEW_NOT_FOUND", fmt::format("{} was dropped while it was refreshed.", join(table, ".")));
    const std::string key = checkpoint_key(*found[0]);
    forget_checkpoints(context, fmt::format("starts_with(owner, {}) AND owner <> {}",
                                            sql::string_sql(found[0]->id + "/"), sql::string_sql(key)));
    const StreamDefinition definition{.name = name, .query = found[0], .key = key, .sink = {join(table, "."), table}};
    return &streams_.try_emplace(name, definition, state_).first->second;
  });
  while (true) {
    const Stream::Progress progress = in_context([&](const StreamContext& context) { return stream.next(context); });
    if (progress.has_run || lines.empty()) lines.push_back(line_of(stream, progress));
    if (!progress.has_run) return;
    write({fmt::format(
        "SAVE WITH ('queryId' = '{0}', 'txnAppId' = '{0}', 'txnVersion' = '{1}', 'checkpoint' = '{2}'{3}) SAVE {4} {5} "
        "OPTIONS "
        "('mergeSchema' = 'true', 'partitionOverwriteMode' = 'static') AS SELECT * FROM __rowcall_batch('{6}', {1})",
        stream.id(), progress.batch, stream.definition().key, stream.is_complete() ? ", 'complete' = 'true'" : "",
        stream.is_complete() ? "OVERWRITE" : "INTO", join(sql::mapped(table, sql::backquote), "."), name)});
    in_context([&](const StreamContext& context) { stream.end_batch(context, progress.batch, [](Connection&) {}); });
  }
}

}  // namespace rowcall::warehouse

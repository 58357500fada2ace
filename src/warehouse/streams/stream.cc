#include "warehouse/streams/stream.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/syntax/statements.h"
#include "warehouse/files/listing.h"
#include "warehouse/planned_query.h"
#include "warehouse/planner.h"
#include "warehouse/streams/state.h"

namespace rowcall::warehouse {
namespace {

using Trigger = StreamDefinition::Trigger;
using Verb = sql::StreamStep::Verb;

// The plan may refer to its planner.
template <typename Work>
auto with_plan(const StreamContext& context, const sql::SessionState& state, Verb verb, sql::StreamBatch batch,
               Work work) {
  sql::Caches none;
  Planner planner(context.storage, context.lease, context.options, none, context.stop);
  return work(planner.plan({sql::StreamStep{verb, sql::share(std::move(batch))}}, state));
}

bool are_nested(const std::string& one, const std::string& other) {
  return one.starts_with(other + "/") || other.starts_with(one + "/");
}

Json offset_of(const SourcePart& part, std::int64_t batch) {
  return part.is_table ? Json{{"reservoirId", part.source}, {"reservoirVersion", part.versions.last + 1}, {"index", -1}}
                       : Json{{"logOffset", batch}};
}

}  // namespace

sql::StreamBatch Stream::outline() const {
  return {.query = definition_.query,
          .is_complete = definition_.is_complete.value_or(true) || definition_.updates,
          .schemas = definition_.is_temporary ? "" : definition_.key,
          .state_prefix = checkpoint_ ? state_prefix(*checkpoint_) : "state"};
}

sql::StreamShape Stream::analyse(const StreamContext& context) const {
  return with_plan(context, state_, Verb::analyse, outline(),
                   [](const Planned& planned) { return planned.plan->streams; });
}

void Stream::open_sources(const StreamContext& context) {
  shape_ = analyse(context);
  is_complete_ = definition_.is_complete.value_or(shape_.aggregates);
  if (is_complete_ && !shape_.aggregates)
    throw Error("STREAMING_OUTPUT_MODE.UNSUPPORTED_OPERATION",
                "The output mode complete needs an aggregate of the stream.");
  if (definition_.updates && shape_.aggregates)
    throw sql::unsupported(0, "an aggregate of a stream in the output mode update", R"(Give .outputMode("complete").)");
  constexpr std::size_t sources_max = 255;
  if (shape_.sources.size() > sources_max)
    throw Error("LIMIT_EXCEEDED", fmt::format("A stream has over the limit of {} sources.", sources_max));
  sources_.clear();
  for (const sql::StreamSource& each : shape_.sources)
    sources_.push_back(each.table ? table_source(each) : file_source(context, each));
}

void Stream::open_checkpoint(const StreamContext& context, CheckpointFiles files) try {
  if (checkpoint_.emplace(std::move(files)).load(context)) {
    claim_ledger(context, *checkpoint_);
    check_is_ours(context);
  } else {
    forget_earlier_states(context, checkpoint_->files());
    checkpoint_->create(context,
                        sql::mapped(sources_, [&](const auto& source) { return source->files_to_skip(context); }));
    claim_ledger(context, *checkpoint_);
  }
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    sources_[i]->note_skipped(checkpoint_->skipped()[i]);
    for (const auto& [number, batch] : checkpoint_->batches()) sources_[i]->note_taken(batch.parts[i]);
  }
} catch (...) {
  checkpoint_.reset();
  throw;
}

// A stream may get another sink, and Auto Loader another folder. One that differs in both is another stream.
void Stream::check_is_ours(const StreamContext& context) const {
  const std::string shown = checkpoint_->files().shown();
  if (checkpoint_->skipped().size() != sources_.size())
    throw shared_checkpoint(shown,
                            fmt::format("a stream of {}", counted(std::ssize(checkpoint_->skipped()), "source")));
  check_states(context, *checkpoint_, shape_);
  if (checkpoint_->batches().empty()) return;
  const BatchRecord& last = checkpoint_->batches().rbegin()->second;
  const bool has_same_sink = last.sink == definition_.sink.shown;
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    const std::string& before = last.parts[i].source;
    if (before == sources_[i]->name()) continue;
    const bool was_table = last.parts[i].is_table;
    if (was_table && shape_.sources[i].table && has_same_sink) {
      throw Error("DIFFERENT_DELTA_TABLE_READ_BY_STREAMING_SOURCE",
                  fmt::format("The checkpoint {} is of a stream that read another table than today's {}.", shown,
                              sources_[i]->shown()),
                  {},
                  "If two streams share it, give each its own. If the table was made again, delete the checkpoint.");
    }
    if (was_table || !sources_[i]->may_move() || !has_same_sink ||
        (!definition_.sink.knows_batches() && !are_nested(before, sources_[i]->name())))
      throw shared_checkpoint(shown,
                              fmt::format("the stream from {} to {}", was_table ? "a table" : before, last.sink));
    context.notes.push_back(
        fmt::format("The stream to {} read {} before, and now reads {}", last.sink, before, sources_[i]->name()));
  }
  if (!has_same_sink) {
    context.notes.push_back(
        fmt::format("The stream with the checkpoint {} wrote to {} before, so {} gets only what is new", shown,
                    last.sink, definition_.sink.shown));
  }
}

std::optional<std::string> Stream::start(const StreamContext& context) {
  if (claim_) return std::nullopt;
  if (context.options.read_only) throw Error("READ_ONLY", "A stream writes its checkpoint, which is not allowed here.");
  checkpoint_.reset();
  open_sources(context);
  const bool has_folder = !definition_.checkpoint.empty();
  CheckpointFiles files = has_folder ? CheckpointFiles(context, definition_.checkpoint, Locations::Use::write)
                                     : CheckpointFiles(definition_.key);
  const std::string shown = files.shown();
  const auto work = [&](const auto& name) {
    return fmt::format("from {} to {}", join(sql::mapped(sources_, name), " and "), definition_.sink.shown);
  };
  const auto use = CheckpointUsers::Use::of(context.options.origin, work(&SourceFeed::shown), work(&SourceFeed::name));
  CheckpointUsers& users = *context.storage.checkpoint_users;
  CheckpointUsers::Claim claim = users.claim(files.identity(), shown, {use, &state_, definition_.name});
  if (claim->stream != definition_.name) return claim->stream;
  open_checkpoint(context, std::move(files));
  if (has_folder) users.note_use(id(), shown, use, checkpoint_->last_user());
  claim_ = std::move(claim);
  // What comes after the start is for a later run. A failure is the first batch's.
  if (definition_.trigger != Trigger::repeating) has_news(context);
  return std::nullopt;
}

FileUse Stream::files_used(const StreamContext& context) const {
  FileUse use;
  for (const sql::StreamSource& source : shape_.sources) {
    if (!source.table) std::ranges::copy(roots_of(context.locations(), source.files), std::back_inserter(use.reads));
  }
  if (const auto& folder = checkpoint_->files().folder()) use.makes = {fs::absolute(folder->real() / "metadata")};
  return use;
}

bool Stream::has_backlog() const {
  return std::ranges::any_of(sources_, [](const auto& source) { return !source->backlog().is_empty; });
}

void Stream::look(const StreamContext& context) {
  if (has_looked_ && (definition_.trigger != Trigger::repeating || has_backlog())) return;
  const bool is_stale =
      definition_.trigger == Trigger::repeating &&
      std::ranges::any_of(shape_.sources, [](const sql::StreamSource& each) { return each.table != nullptr; });
  has_looked_ = false;
  const std::vector<sql::StreamSource> now = is_stale ? analyse(context).sources : shape_.sources;
  for (std::size_t i = 0; i < sources_.size(); ++i) sources_[i]->look(context, now[i]);
  has_looked_ = true;
}

bool Stream::has_news(const StreamContext& context) try {
  if (start(context)) return true;
  look(context);
  return has_backlog() || checkpoint_->last_ended() < checkpoint_->last_planned();
} catch (const Error& error) {
  if (error.problem().code == "CANCELED") throw;
  return true;
}

Stream::Progress Stream::progress_of(std::int64_t number, const std::vector<SourcePart>* parts) const {
  Progress progress{number, parts != nullptr};
  const auto before = checkpoint_->batches().find(number - 1);
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    const bool is_table = shape_.sources[i].table != nullptr;
    SourceProgress& source = progress.sources.emplace_back(sources_[i]->description());
    source.backlog = sources_[i]->backlog();
    if (!is_table) source.files = parts != nullptr ? std::ssize((*parts)[i].files) : 0;
    if (before != checkpoint_->batches().end()) source.start = offset_of(before->second.parts[i], number - 1);
    source.end = parts != nullptr ? offset_of((*parts)[i], number) : source.start;
  }
  return progress;
}

// A batch is logged only once its files have been read through, so that a bad one can still be taken away.
Stream::Progress Stream::next(const StreamContext& context) {
  if (const auto other = start(context)) throw shared_checkpoint(definition_.checkpoint, "another stream of this task");
  const std::int64_t number = checkpoint_->last_ended() + 1;
  const bool is_new = number > checkpoint_->last_planned();
  if (definition_.trigger == Trigger::once && has_run_) return progress_of(number, nullptr);
  if (is_new) {
    look(context);
    for (std::size_t i = 0; !has_run_ && i < sources_.size(); ++i) sources_[i]->clean(context, *checkpoint_, i);
    if (!has_run_) definition_.sink.check_is_in_step(context, state_, *checkpoint_, has_backlog());
    if (!has_backlog()) return progress_of(number, nullptr);
  } else if (checkpoint_->is_repeated(number) && !definition_.sink.knows_batches()) {
    context.notes.push_back(
        fmt::format("This home lacks batches of the checkpoint {}, so they run again. What they wrote outside the home "
                    "is written twice",
                    checkpoint_->files().shown()));
  }
  const auto take = [&](const auto& source) { return source->take(context, definition_.trigger == Trigger::once); };
  std::vector<SourcePart> parts = is_new ? sql::mapped(sources_, take) : checkpoint_->batches().at(number).parts;
  Progress progress = progress_of(number, &parts);
  sql::StreamBatch whole = outline();
  whole.number = number;
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    sources_[i]->check(context, parts[i]);
    whole.parts.push_back(sources_[i]->rows(context, parts[i]));
  }
  std::vector<std::int64_t> counts;
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    const auto counted = sources_[i]->count(context, parts[i]);
    if (!counted && counts.empty()) counts = count_tables(context, whole);
    progress.sources[i].rows = counted ? *counted : counts[i];
  }
  if (is_new) {
    const BatchRecord& added = checkpoint_->add(context, definition_.sink.shown, std::move(parts));
    for (std::size_t i = 0; i < sources_.size(); ++i) sources_[i]->note_taken(added.parts[i]);
  }
  if (!shape_.states.empty()) {
    with_plan(context, state_, Verb::remember, std::move(whole),
              [&](const Planned& planned) { remember(context, *checkpoint_, shape_, planned, number); });
  }
  has_run_ = true;
  return progress;
}

std::vector<std::int64_t> Stream::count_tables(const StreamContext& context, sql::StreamBatch batch) const {
  return with_plan(context, state_, Verb::count, std::move(batch), [&](const Planned& planned) {
    std::vector<std::int64_t> counts;
    PlannedQuery(context.lease, planned, context.stop).read([&](const Row& row) {
      counts = sql::mapped(row, &sql::Value::int64);
      return true;
    });
    return counts;
  });
}

// A sink that knows its batches passes over this one.
void Stream::check_is_open() const {
  if (open_ < 0 || open_ > checkpoint_->last_ended() || definition_.sink.knows_batches()) return;
  throw Error("CANNOT_RESUME", fmt::format("Another run has ended batch {} of the checkpoint {} since the crash.",
                                           open_, checkpoint_->files().shown()));
}

sql::StreamBatch Stream::batch(const StreamContext& context, std::int64_t number) {
  sql::StreamBatch found = outline();
  if (number < 0) return found;
  if (!checkpoint_) start(context);  // After a replay.
  if (!checkpoint_ || !checkpoint_->batches().contains(number))
    throw Error("PATH_NOT_FOUND",
                fmt::format("The checkpoint of the stream to {} has no batch {}.", definition_.sink.shown, number));
  check_is_open();
  found = outline();
  found.number = number;
  for (std::size_t i = 0; i < sources_.size(); ++i)
    found.parts.push_back(sources_[i]->rows(context, checkpoint_->batches().at(number).parts[i]));
  return found;
}

void Stream::end_batch(const StreamContext& context, std::int64_t number, const AddReceipt& add_receipt) {
  if (!checkpoint_) batch(context, number);
  check_is_open();
  has_run_ = true;
  checkpoint_->end_batch(context, number, claim_ ? claim_->use.json() : Json(), add_receipt);
  for (std::size_t i = 0; i < sources_.size(); ++i) sources_[i]->clean(context, *checkpoint_, i);
}

bool Stream::stop(const StreamContext& context, const AddReceipt& add_receipt) {
  claim_ = nullptr;
  if (!definition_.is_temporary) return false;
  context.transact([&](Connection& connection) {
    forget_temporary(connection, definition_.key);
    add_receipt(connection);
  });
  return true;
}

}  // namespace rowcall::warehouse

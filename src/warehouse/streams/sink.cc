#include "warehouse/streams/sink.h"

#include <charconv>

#include <fmt/format.h>

#include "sql/syntax/statements.h"
#include "warehouse/files/frame_paths.h"
#include "warehouse/planner.h"

namespace rowcall::warehouse {
namespace {

std::int64_t last_in_folder(const StreamContext& context, const std::string& folder, const std::string& stream_id) {
  check_may_reach(folder, context.options.reaches_local_files);
  const Location place = locate_frame_path(context.locations(), folder, Locations::Use::write);
  const std::string mark = sql::file_mark(stream_id);
  std::int64_t last = -1;
  for (const ConfinedFolder::Entry& entry : place.folder.walk(place.path)) {
    const std::size_t found = entry.name.find(mark);
    if (found == std::string::npos || entry.name.starts_with('.') || entry.name.starts_with('_')) continue;
    std::int64_t number = -1;
    std::from_chars(&entry.name[found + mark.size()], std::to_address(entry.name.end()), number, 16);
    last = std::max(last, number);
  }
  return last;
}

}  // namespace

void Sink::check_is_in_step(const StreamContext& context, const sql::SessionState& state, const Checkpoint& checkpoint,
                            bool has_news) const {
  std::int64_t last = -1;
  bool lacks_batches = checkpoint.is_from_another_home() && !knows_batches();
  if (!table.empty()) {
    sql::Caches none;
    Planner planner(context.storage, context.lease, context.options, none, context.stop);
    const sql::StreamStep asking{sql::StreamStep::Verb::ask_sink, nullptr, table, checkpoint.id()};
    const sql::StreamShape found = planner.plan({asking}, state).plan->streams;
    last = found.last_written.value_or(-1);
    // A batch without rows leaves no trace in a folder, so only one that was made later is known to lack any.
    const std::optional<std::int64_t> made = found.folder_made_micros;
    lacks_batches =
        last < checkpoint.last_ended() && (!made || *made / 1000 > checkpoint.end_of(checkpoint.last_ended()));
  } else if (!folder.empty() && has_news) {
    last = last_in_folder(context, folder, checkpoint.id());
  }
  if (last > checkpoint.last_planned() && has_news) {
    throw Error("STREAMING_CHECKPOINT_IS_DAMAGED",
                fmt::format("The checkpoint {} is older than {}, which has had batch {} already.",
                            checkpoint.files().shown(), shown, last),
                {}, "Put the latest checkpoint back. To read everything again, delete the whole folder.");
  }
  if (!lacks_batches || checkpoint.batches().rbegin()->second.sink != shown) return;
  context.notes.push_back(fmt::format(
      "The stream to {} does not read again what the checkpoint {} has taken, although {}", shown,
      checkpoint.files().shown(), table.empty() ? "another home ran those batches" : "the table lacks some of it"));
}

}  // namespace rowcall::warehouse

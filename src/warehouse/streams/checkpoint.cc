#include "warehouse/streams/checkpoint.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/json_text.h"
#include "base/secrecy.h"
#include "base/text.h"

namespace rowcall::warehouse {
namespace {

constexpr std::int64_t newest_format = 1;
// So many files of offsets become one, and so many of those again.
constexpr std::int64_t joined_at_once = 16;
constexpr std::int64_t batches_kept_whole = 4096;
constexpr const char* end_note = "end";

// A header, and then a line for each file: its source, size, time, and in JSON its address and partitions. It is not
// one document, since a stream may know a million files, and reads them all at each start.
void append_files(std::string& text, std::size_t source, const std::vector<StreamFile>& files) {
  for (const StreamFile& file : files) {
    fmt::format_to(std::back_inserter(text), "{} {} {} {}\n", source, file.size, file.modified,
                   file.partitions.empty() ? json_quote(file.url) : to_text(Json::array({file.url, file.partitions})));
  }
}

std::int64_t take_number(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find(' '));
  line = line.substr(word.size() + 1);
  return parse_integer(word).value();
}

StreamFile file_in(std::string_view line) {
  StreamFile file{.size = take_number(line), .modified = take_number(line)};
  if (line.size() > 1 && line.front() == '"' && line.back() == '"' && line.find('\\') == std::string_view::npos) {
    file.url = line.substr(1, line.size() - 2);
  } else if (const Json json = Json::parse(line); json.is_string()) {
    file.url = json;
  } else {
    file.url = json.at(0);
    json.at(1).get_to(file.partitions);
  }
  return file;
}

// Calls `header` for a line that begins with a brace, which gives the lists that the lines after it add to.
template <typename Header>
void read_lines(std::string_view text, Header header) {
  std::vector<std::vector<StreamFile>*> lists;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text = text.substr(line.size() + 1);
    if (line.starts_with('{')) {
      lists = header(Json::parse(line));
    } else {
      std::vector<StreamFile>& files = *lists.at(take_number(line));
      files.push_back(file_in(line));
    }
  }
}

std::string text_of(std::int64_t number, const BatchRecord& batch) {
  const auto source = [](const SourcePart& part) {
    const auto& [first, last, is_whole_table, time] = part.versions;
    if (!part.is_table) return Json{{"files", part.source}};
    return Json{{"table", part.source}, {"first", first}, {"last", last}, {"whole", is_whole_table}, {"time", time}};
  };
  std::string text = to_text({{"batch", number},
                              {"planned_at", batch.planned_at},
                              {"previous_end", batch.previous_end},
                              {"warehouse", batch.warehouse},
                              {"sink", batch.sink},
                              {"sources", sql::mapped(batch.parts, source)}});
  text += '\n';
  for (std::size_t i = 0; i < batch.parts.size(); ++i) append_files(text, i, batch.parts[i].files);
  return text;
}

BatchRecord batch_in(const Json& json) {
  BatchRecord batch{json.at("planned_at"), json.at("previous_end"), json.at("warehouse"), json.at("sink")};
  for (const Json& each : json.at("sources")) {
    batch.parts.push_back(
        each.contains("files")
            ? SourcePart{each.at("files")}
            : SourcePart{
                  each.at("table"), {}, {each.at("first"), each.at("last"), each.at("whole"), each.at("time")}, true});
  }
  return batch;
}

struct OffsetsFile {
  std::int64_t first, last;
  std::string name;
};

// In order, and one that joins others comes before them.
std::vector<OffsetsFile> offsets_files(const StreamContext& context, const CheckpointFiles& files) {
  std::vector<OffsetsFile> found;
  for (const std::string& name : files.list(context, "offsets")) {
    const std::vector<std::string> ends = split(name, '-');
    const auto first = parse_integer(ends.front()), last = parse_integer(ends.back());
    if (first && last) found.push_back({*first, *last, "offsets/" + name});
  }
  std::ranges::sort(found, {}, [](const OffsetsFile& each) { return std::pair(each.first, -each.last); });
  return found;
}

}  // namespace

Error Checkpoint::damaged(std::string_view cause) const {
  return {"STREAMING_CHECKPOINT_IS_DAMAGED",
          fmt::format("The checkpoint {} cannot be used: {}.", files_.shown(), cause),
          {},
          "Put it back from a backup. To read everything again, delete the whole folder."};
}

bool Checkpoint::load(const StreamContext& context) try {
  const std::optional<std::string> metadata = files_.read(context, "metadata");
  const Json header = Json::parse(metadata ? metadata->substr(0, metadata->find('\n')) : "", nullptr, false);
  warehouse_ = Connection(context.lease->database).rows("SELECT id FROM warehouse", {sql::Kind::string})[0][0].text;
  if (!header.contains("rowcall")) {
    const bool has_batches = !files_.list(context, "offsets").empty() || !files_.list(context, "commits").empty();
    if (!metadata && !has_batches) return false;
    if (!header.contains("id")) throw damaged("its file metadata is missing or damaged");
    throw Error("UNSUPPORTED_FEATURE",
                fmt::format("{} holds a checkpoint of Spark's, from which Rowcall cannot go on.", files_.shown()), {},
                "Give the stream another checkpointLocation. It will read everything again.");
  }
  if (header["rowcall"] != newest_format) throw damaged("a newer Rowcall wrote it");
  id_ = header.at("id");
  read_lines(*metadata, [&](const Json& json) {
    skipped_.resize(json.at("sources").get<std::uint8_t>());
    std::vector<std::vector<StreamFile>*> lists;
    lists.reserve(skipped_.size());
    for (std::vector<StreamFile>& each : skipped_) lists.push_back(&each);
    return lists;
  });
  read_batches(context);
  find_last_end(context);
  return true;
} catch (const Error&) {
  throw;
} catch (const std::exception&) {  // Of JSON, or of a line that ends too soon.
  throw damaged("one of its files is not as Rowcall wrote it");
}

void Checkpoint::read_batches(const StreamContext& context) {
  std::int64_t next = 0;
  for (const OffsetsFile& file : offsets_files(context, files_)) {
    if (file.last < next) continue;
    if (file.first != next) throw damaged(fmt::format("offsets/{} is missing", next));
    read_lines(files_.read(context, file.name).value(), [&](const Json& json) {
      BatchRecord& batch = batches_[json.at("batch")] = batch_in(json);
      if (batch.parts.size() != skipped_.size()) throw damaged(file.name + " is of another stream");
      std::vector<std::vector<StreamFile>*> lists;
      lists.reserve(batch.parts.size());
      for (SourcePart& part : batch.parts) lists.push_back(&part.files);
      return lists;
    });
    if (last_planned() != file.last) throw damaged(file.name + " is not whole");
    next = file.last + 1;
  }
}

void Checkpoint::find_last_end(const StreamContext& context) {
  if (const auto note = ledger().read(context, end_note)) {
    const Json json = parse_json(*note);
    noted_end_ = json.at("batch");
    last_user_ = json.at("user");
  }
  if (batches_.empty()) return;
  const auto commit = files_.read(context, fmt::format("commits/{}", last_planned()));
  last_committed_ = last_ended_ = last_planned() - (commit ? 0 : 1);
  last_end_time_ = commit ? Json::parse(*commit).at("time").get<Millis>() : batches_.rbegin()->second.previous_end;
  for (; last_ended_ > noted_end_; --last_ended_) {
    const auto batch = batches_.find(last_ended_);
    if (batch == batches_.end()) throw damaged("it no longer has the batches that this warehouse lacks");
    if (batch->second.warehouse != warehouse_) break;
  }
}

void Checkpoint::create(const StreamContext& context, Skipped skipped) {
  skipped_ = std::move(skipped);
  id_ = random_uuid();
  std::string text = to_text({{"id", id_}, {"rowcall", newest_format}, {"sources", skipped_.size()}}) + "\n";
  for (std::size_t i = 0; i < skipped_.size(); ++i) append_files(text, i, skipped_[i]);
  if (files_.write(context, "metadata", text, false)) return;
  throw Error("CONCURRENT_STREAM_LOG_UPDATE",
              fmt::format("Another engine is using the checkpoint {}.", files_.shown()));
}

std::optional<Millis> Checkpoint::end_of(std::int64_t batch) const {
  if (batch > last_ended_) return std::nullopt;
  const auto next = batches_.upper_bound(batch);
  return next == batches_.end() ? last_end_time_ : next->second.previous_end;
}

// Or a part of it would be made again, which no later start could use.
void Checkpoint::check_is_there() const {
  const std::optional<Location>& place = files_.folder();
  if (!place || place->folder.find(place->path / "metadata")) return;
  throw Error("PATH_NOT_FOUND", fmt::format("The checkpoint {} was deleted while its stream ran.", files_.shown()));
}

const BatchRecord& Checkpoint::add(const StreamContext& context, std::string sink, std::vector<SourcePart> parts) {
  const std::int64_t number = last_planned() + 1;
  check_is_there();
  BatchRecord batch{now_ms(), last_end_time_, warehouse_, std::move(sink), std::move(parts)};
  if (!files_.write(context, fmt::format("offsets/{}", number), text_of(number, batch), false)) {
    throw Error(
        "CONCURRENT_STREAM_LOG_UPDATE",
        fmt::format("Another home is using the checkpoint {}, and has begun batch {}.", files_.shown(), number));
  }
  return batches_[number] = std::move(batch);
}

void Checkpoint::end_batch(const StreamContext& context, std::int64_t batch, Json user,
                           const std::function<void(Connection&)>& add_receipt) {
  const bool is_last = batch == last_planned();
  if (is_last) {
    check_is_there();
    last_end_time_ = now_ms();
    files_.write(context, fmt::format("commits/{}", batch), to_text({{"time", last_end_time_}}) + "\n", true);
  }
  noted_end_ = std::max(noted_end_, batch);
  last_user_ = std::move(user);
  context.transact([&](Connection& connection) {
    ledger().write(connection, end_note, to_text({{"batch", noted_end_}, {"user", last_user_}}));
    add_receipt(connection);
  });
  last_ended_ = batch;
  if (!is_last || batch == 0) return;
  files_.remove(context, fmt::format("commits/{}", batch - 1));
  join_offsets(context);
}

// Each batch is written again only a few times, and a start opens only a few dozen files.
void Checkpoint::join_offsets(const StreamContext& context) {
  const std::int64_t last = last_planned();
  std::int64_t count = 1;
  while ((last + 1) % (count * joined_at_once) == 0) count *= joined_at_once;
  if (count == 1) return;
  const std::int64_t first = last + 1 - count;
  std::string text;
  for (auto each = batches_.lower_bound(first); each != batches_.end();) {
    const bool is_needed =
        last - each->first < batches_kept_whole ||
        std::ranges::any_of(each->second.parts, [](const SourcePart& part) { return !part.files.empty(); });
    if (is_needed) text += text_of(each->first, each->second);
    each = is_needed ? std::next(each) : batches_.erase(each);
  }
  files_.write(context, fmt::format("offsets/{}-{}", first, last), text, true);
  for (const OffsetsFile& file : offsets_files(context, files_)) {
    if (file.first >= first && file.last - file.first + 1 < count) files_.remove(context, file.name);
  }
}

}  // namespace rowcall::warehouse

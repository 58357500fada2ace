#include "api/statements.h"

#include <fmt/format.h>

#include "api/exchange.h"
#include "base/json_text.h"
#include "base/secrecy.h"

namespace rowcall::api {
namespace {

constexpr std::size_t running_max = 100;
constexpr std::size_t remembered_max = 1000;
constexpr std::size_t kept_bytes_max = 32 * limits::mebibyte;
constexpr std::size_t chunk_bytes = limits::mebibyte;

StatementResult result_of(const Table& table, const StatementRequest& request) {
  StatementResult result{table.columns};
  result.is_cut = table.cut;
  for (const std::string& object : table.rows) {
    const std::string row = json_texts_of_row(object);
    if (result.bytes + row.size() > std::min(request.byte_limit.value_or(result_bytes_max), result_bytes_max)) {
      result.is_cut = true;
      break;
    }
    if (result.chunks.empty() || result.chunks.back().rows.size() >= chunk_bytes)
      result.chunks.push_back({result.rows});
    StatementResult::Chunk& chunk = result.chunks.back();
    chunk.rows.append(chunk.row_count++ == 0 ? "[" : ",").append(row);
    ++result.rows;
    result.bytes += row.size();
  }
  for (StatementResult::Chunk& chunk : result.chunks) (chunk.rows += ']').shrink_to_fit();
  const bool was_cut_as_asked = std::cmp_equal(result.rows, request.row_limit.value_or(-1)) ||
                                request.byte_limit.value_or(-1) <= result_bytes_max;
  if (!result.is_cut || was_cut_as_asked) return result;
  throw Error("LIMIT_EXCEEDED",
              fmt::format("the result is over the limit of {} MiB", result_bytes_max / limits::mebibyte), {},
              "ask for less, or set row_limit or byte_limit");
}

StatementStatus run(service::Service& service, const StatementRequest& request, const std::stop_token& stop) {
  try {
    const auto session =
        service.warehouses().connect(request.cluster, "rowcall-statement", {.principal = request.principal});
    if (!request.preamble.empty()) session->execute({request.preamble}, {}, stop);
    // The warehouse counts each column's name in every row too.
    const warehouse::RowLimit limit{request.row_limit.value_or(-1), 8 * result_bytes_max};
    std::optional<Table> rows = session->execute(request.script, limit, stop);
    const Table table = rows ? *std::move(rows) : session->remarks().counts_table().value_or(Table{});
    return {true, std::nullopt, std::make_shared<StatementResult>(result_of(table, request))};
  } catch (const std::exception& failure) {
    return {true, problem_of(failure)};
  }
}

}  // namespace

Statements::~Statements() {
  close();
  threads_.clear();
}

std::string Statements::start(StatementRequest request) {
  const std::scoped_lock lock(mutex_);
  if (is_closed_) throw Error("SERVER_STOPPING", "the server is stopping");
  std::erase_if(threads_, [&](const auto& each) {
    return !entries_.contains(each.first) || entries_.at(each.first).status.has_ended;
  });
  if (threads_.size() >= running_max)
    throw Refusal(429, "RESOURCE_EXHAUSTED", fmt::format("{} statements are running, which is the limit", running_max));
  std::string id = random_uuid();
  const std::stop_source source;
  const PrincipalId starter = request.principal;
  try {
    threads_[id] = std::jthread([this, id, request = std::move(request), stop = source.get_token()] {
      finish(id, run(service_, request, stop));
    });
  } catch (const std::system_error&) {
    throw Refusal(429, "RESOURCE_EXHAUSTED", "the system allows no thread for another statement");
  }
  entries_[id] = {.stop = source, .starter = starter};
  return id;
}

StatementStatus Statements::wait(PrincipalId asker, const std::string& id, Millis timeout_ms) {
  std::unique_lock lock(mutex_);
  ended_.wait_for(lock, std::chrono::milliseconds(timeout_ms), [&] { return existing(asker, id).status.has_ended; });
  return existing(asker, id).status;
}

void Statements::cancel(PrincipalId asker, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  existing(asker, id).stop.request_stop();
}

void Statements::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  for (auto& [id, entry] : entries_) entry.stop.request_stop();
}

Statements::Entry& Statements::existing(PrincipalId asker, const std::string& id) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) throw not_found(fmt::format("there is no statement '{}', or it has been forgotten", id));
  if (found->second.starter != asker)
    throw Refusal(403, permission_denied, "the statement was started by someone else");
  return found->second;
}

void Statements::finish(const std::string& id, StatementStatus status) {
  const std::scoped_lock lock(mutex_);
  const auto drop_result = [&](const std::string& old) {
    if (const auto result = std::exchange(entries_.at(old).status.result, nullptr)) kept_bytes_ -= result->bytes;
  };
  kept_bytes_ += status.result ? status.result->bytes : 0;
  for (auto old = ended_ids_.begin(); kept_bytes_ > kept_bytes_max; ++old) drop_result(*old);
  if (ended_ids_.size() == remembered_max) {
    drop_result(ended_ids_.front());
    entries_.erase(ended_ids_.front());
    ended_ids_.pop_front();
  }
  entries_.at(id).status = std::move(status);
  ended_ids_.push_back(id);
  ended_.notify_all();
}

}  // namespace rowcall::api

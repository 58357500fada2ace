#include "tasks/arrow_link.h"

#include <mutex>

#include <fmt/format.h>

#include "base/json.h"
#include "sql/syntax/parse.h"
#include "sql/values/session_zone.h"
#include "warehouse/arrow_wire.h"
#include "warehouse/journal/track.h"

namespace rowcall::tasks {
namespace {

using warehouse::ArrowEncoder;
using warehouse::decode_arrow;

constexpr std::size_t batch_bytes = limits::mebibyte;

}  // namespace

// The worker's socket, for one of DuckDB's threads at a time.
class ArrowLink::Line {
 public:
  explicit Line(PythonEnd& worker) : worker_(&worker) {}

  void close() {
    const std::scoped_lock lock(mutex_);
    worker_ = nullptr;
  }

  void send(std::string_view frame) {
    const std::scoped_lock lock(mutex_);
    worker_->send(frame);
  }

  std::string receive() {
    const std::scoped_lock lock(mutex_);
    return worker_->receive();
  }

  // The worker answers with a problem, or with null and then the results.
  std::string call(const std::string& name, const Json& header, std::string_view items) {
    const std::scoped_lock lock(mutex_);
    if (worker_ == nullptr) {
      throw Error("UNRESOLVED_ROUTINE", fmt::format("The UDF `{}` ended when Python was restarted.", name), {},
                  "Register it again, or make the view that calls it again.");
    }
    worker_->send("C" + to_text(header));
    worker_->send(items);
    const Json problem = parse_json(worker_->receive());
    if (!problem.is_null()) throw Error(problem.at("code"), problem.at("message"), {}, problem.at("hint"));
    return worker_->receive();
  }

 private:
  std::mutex mutex_;
  PythonEnd* worker_;
};

ArrowLink::ArrowLink(PythonEnd& worker) : line_(std::make_shared<Line>(worker)) {}

ArrowLink::~ArrowLink() { line_->close(); }

void ArrowLink::fetch(Context& context, const warehouse::Script& script, const std::stop_token& stop) {
  warehouse::Session& session = context.session();
  const warehouse::Call call = warehouse::call_of("fetch_ipc", script);
  const auto live = [&](const auto& /*steps*/) {
    Json frames = Json::array();
    std::size_t bytes = 0;
    stream(session, script, stop, [&](std::string frame) {
      bytes += frame.size();
      if (!context.track || bytes > warehouse::Journal::result_bytes_max) return frames.clear();
      frames.push_back(std::move(frame));
    });
    if (context.track && frames.empty()) context.track->give_up(call);
    context.keep_notes();
    return frames;
  };
  const bool is_replayed = context.track && context.track->is_replaying();
  const Json frames = context.track ? context.track->once(call, live) : live(0);
  if (!is_replayed) return;
  for (const Json& frame : frames) line_->send(frame.get_ref<const std::string&>());
}

void ArrowLink::stream(warehouse::Session& session, const warehouse::Script& script, const std::stop_token& stop,
                       const std::function<void(std::string)>& keep) {
  const auto send = [&](std::string frame) {
    line_->send(frame);
    keep(std::move(frame));
  };
  std::optional<ArrowEncoder> encoder;
  const auto begin = [&](const std::vector<Column>& columns, const ArrowSchema& schema) {
    Json list = Json::array();
    for (const Column& column : columns) list.push_back(Json::array({column.name, column.type}));
    send("P" + to_text(list));
    encoder.emplace(schema);
  };
  const auto add = [&](const ArrowArray& batch) {
    encoder->add(batch);
    if (encoder->bytes() >= batch_bytes) send(encoder->take('P'));
  };
  session.fetch_arrow(script, {begin, add}, stop);
  if (encoder && encoder->bytes() > 0) send(encoder->take('P'));
}

std::nullptr_t ArrowLink::register_object(const std::string& kind, const nlohmann::json& request, Context& context) {
  if (kind == "sql.register_no_longer") {
    context.session().unregister_rows(request.at("name"));
  } else {
    kind == "sql.register_rows" ? register_rows(request, context) : register_function(request, context.session());
  }
  return nullptr;
}

void ArrowLink::register_rows(const nlohmann::json& request, Context& context) {
  // Before anything can fail, so that none is taken for the next request.
  std::vector<std::string> frames(request.at("batches").get<std::size_t>());
  for (std::string& frame : frames) frame = line_->receive();
  std::vector<Column> columns;
  std::vector<sql::Field> fields;
  for (const std::string type : request.at("types")) {
    columns.push_back({fmt::format("c{}", columns.size()), type});
    fields.push_back({columns.back().name, sql::parse_type(type, 0)});
  }
  const sql::Type row = sql::Type::nested(sql::Kind::structure, std::move(fields));
  std::vector<warehouse::ArrowBatch> batches;
  batches.reserve(frames.size());
  for (std::string& frame : frames) batches.push_back(decode_arrow(std::move(frame), row));
  context.session().register_rows(request.at("name"), columns, batches);
}

void ArrowLink::register_function(const nlohmann::json& request, warehouse::Session& session) {
  warehouse::UserFunction function{request.at("name"), request.at("shown_name"), request.at("returns"),
                                   request.at("is_deterministic"), request.at("is_aggregate")};
  function.compute = [line = line_, key = request.at("key").get<std::string>(), name = function.shown_name,
                      returns = sql::parse_type(function.returns, 0)](
                         const std::string& item_type, const ArrowSchema& schema, const ArrowArray& items) {
    const Json header{{"key", key},
                      {"type", item_type},

                      {"time_zone", sql::session_zone().name()}};
    return warehouse::decode_column(line->call(name, header, warehouse::encode_column('C', schema, items)), returns);
  };
  session.register_function(function);
}

}  // namespace rowcall::tasks

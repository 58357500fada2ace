// Files to take away: a job as YAML, and a result or a loop as CSV.
#include <algorithm>
#include <array>
#include <cctype>

#include <yaml-cpp/emitter.h>

#include "api/run_requests.h"
#include "base/csv.h"
#include "service/views/iteration_export.h"

namespace rowcall::api {
namespace {

bool is_word_character(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

// The emitter quotes what would break the syntax, but not what would read back as a number, a date or a boolean.
void emit_text(YAML::Emitter& out, const std::string& text) {
  constexpr std::array keywords{"true", "false", "yes", "no", "on", "off", "y", "n", "null"};
  const bool is_plain = !text.empty() && (std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '/') &&
                        std::ranges::count(keywords, to_lower(text)) == 0;
  out << (is_plain ? YAML::Auto : YAML::DoubleQuoted) << text;
}

void emit(YAML::Emitter& out, const model::Node& node) {
  if (node.kind == model::Node::Kind::text) return emit_text(out, node.text);
  if (node.is_null()) {
    out << YAML::Null;
  } else if (node.is_scalar()) {
    out << node.text;
  } else {
    if (node.children.empty()) out << YAML::Flow;
    out << (node.is_list() ? YAML::BeginSeq : YAML::BeginMap);
    for (const model::Node& child : node.children) {
      if (node.is_map()) emit_text(out, child.key);
      emit(out, child);
    }
    out << (node.is_list() ? YAML::EndSeq : YAML::EndMap);
  }
}

std::string resource_key(const std::string& name) {
  std::string key;
  for (const char c : to_lower(name)) {
    if (is_word_character(c) || (!key.empty() && !key.ends_with('_'))) key += is_word_character(c) ? c : '_';
  }
  if (key.ends_with('_')) key.pop_back();
  return key.empty() ? "job" : key;
}

Response export_yaml(const Call& call) {
  const Input settings = call.input["settings"];
  const std::string key = resource_key(settings["name"].text_or(""));
  model::Node file;
  file.member("resources").member("jobs").member(key).set_value(settings.object());
  YAML::Emitter out;
  emit(out, file);
  return Json{{"key", key}, {"yaml", std::string(out.c_str()) + "\n"}};
}

Response csv_response(const std::string& lines) {
  return {std::string(byte_order_mark) + lines, "text/csv; charset=utf-8"};
}

Response export_csv(const Call& call) {
  std::string lines = csv_line(call.input["columns"].nullable_texts());
  for (const Input& row : call.input["rows"].elements()) lines += csv_line(row.nullable_texts());
  return csv_response(lines);
}

Response export_iterations(const Call& call) {
  service::IterationExport rows;
  call.site.readers.read([&](const service::Reading& reading) {
    const service::TaskView loop = named_loop(call, reading);
    const auto found = call.site.searches.search(loop, iteration_query_of(call.input));
    for (const service::Index index : *found) rows.add(loop.iteration(index));
  });
  return csv_response(csv_lines(rows.table));
}

}  // namespace

Routes export_routes() {
  return {{"POST", own("/export/yaml"), Access::full, export_yaml},
          {"POST", own("/export/csv"), Access::full, export_csv},
          {"GET", own("/runs/{run_id}/tasks/{task_key}/iterations.csv"), Access::read, export_iterations}};
}

}  // namespace rowcall::api

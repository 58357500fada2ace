// Files to take away: a job as YAML, and a result or a loop as CSV.
#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include <fmt/chrono.h>
#include <yaml-cpp/emitter.h>

#include "api/run_requests.h"
#include "base/json_text.h"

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

bool is_negative_number(std::string_view text) {
  double number = 0;
  return text.size() > 1 && text[0] == '-' && std::isdigit(static_cast<unsigned char>(text[1])) != 0 &&
         std::from_chars(text.data(), text.data() + text.size(), number).ptr == text.data() + text.size();
}

// An apostrophe keeps a spreadsheet from running the cell. Japanese editions also take full-width signs.
std::string csv_field(const std::string& text) {
  constexpr std::array signs{"=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠"};
  const auto leads = [&](const char* sign) { return text.starts_with(sign) || trim(text).starts_with(sign); };
  if (is_negative_number(text)) return text;
  const bool is_formula = std::ranges::any_of(signs, leads);
  if (!is_formula && !text.empty() && text.find_first_of("\",;\t\r\n") == std::string::npos) return text;
  return (is_formula ? "\"'" : "\"") + join(split(text, '"'), "\"\"") + "\"";
}

using Fields = std::vector<std::optional<std::string>>;

std::string csv_fields(const Fields& values) {
  std::vector<std::string> fields;
  for (const auto& value : values) fields.push_back(value ? csv_field(*value) : "");
  return join(fields, ",");
}

std::string csv_line(const Fields& values) { return csv_fields(values) + "\r\n"; }

// Excel needs the byte-order mark to read UTF-8.
Response csv_response(const std::string& lines) { return {"\xEF\xBB\xBF" + lines, "text/csv; charset=utf-8"}; }

Response export_csv(const Call& call) {
  std::string lines = csv_line(call.input["columns"].nullable_texts());
  for (const Input& row : call.input["rows"].elements()) lines += csv_line(row.nullable_texts());
  return csv_response(lines);
}

Fields outcome_fields(const service::IterationRecord& iteration) {
  const engine::Progress& progress = iteration.progress;
  Fields fields{std::string(service::iteration_state_name(progress)), {}, {}, std::to_string(progress.attempts), {}};
  if (progress.start_time == 0) return fields;
  const std::chrono::sys_time<std::chrono::milliseconds> start{std::chrono::milliseconds(progress.start_time)};
  fields[1] = fmt::format("{:%FT%TZ}", start);
  if (has_ended(progress.state)) fields[2] = std::to_string(progress.end_time - progress.start_time);
  if (iteration.attempt && iteration.attempt->error) fields[4] = iteration.attempt->error->text();
  return fields;
}

// The row's own columns come last, since a later row may bring more of them.
Response export_iterations(const Call& call) {
  Fields names{"index", "state", "start_time", "duration_ms", "attempts", "error"};
  std::map<std::string, std::size_t> positions;
  std::vector<std::pair<std::string, std::size_t>> rows;  // Each with its number of fields.
  call.site.readers.read([&](const service::Reading& reading) {
    const service::TaskView loop = named_loop(call, reading);
    const auto found = call.site.searches.search(loop, iteration_query_of(call.input));
    for (const service::Index index : *found) {
      const service::IterationRecord iteration = loop.iteration(index);
      Fields fields = outcome_fields(iteration);
      fields.insert(fields.begin(), std::to_string(index));
      const std::string row =
          iteration.input.starts_with('{') ? iteration.input : R"({"input":)" + iteration.input + "}";
      for (const auto& [name, value] : json_members(row)) {
        const auto [position, is_new] = positions.emplace(name, names.size());
        if (is_new) names.emplace_back(name);
        fields.resize(names.size());
        if (value != "null") fields[position->second] = json_unquote(value);
      }
      rows.emplace_back(csv_fields(fields), fields.size());
    }
  });
  std::string lines = csv_line(names);
  for (const auto& [text, width] : rows) lines.append(text).append(names.size() - width, ',').append("\r\n");
  return csv_response(lines);
}

}  // namespace

Routes export_routes() {
  return {{"POST", own("/export/yaml"), Access::full, export_yaml},
          {"POST", own("/export/csv"), Access::full, export_csv},
          {"GET", own("/runs/{run_id}/tasks/{task_key}/iterations.csv"), Access::read, export_iterations}};
}

}  // namespace rowcall::api

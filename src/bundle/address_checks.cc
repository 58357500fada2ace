#include "bundle/address_checks.h"

#include <cctype>

#include "base/locations.h"
#include "bundle/code_needs.h"
#include "bundle/folder_mapping.h"
#include "bundle/warehouse_settings.h"
#include "model/notebook_includes.h"
#include "model/triggers.h"
#include "sql/lexer.h"

namespace rowcall::bundle {
namespace {

// The address that the text has around the "://" at `colon`, as far as it is written out.
std::optional<Address> address_at(std::string_view text, std::size_t colon) {
  std::size_t start = colon;
  while (start > 0 && std::isalnum(static_cast<unsigned char>(text[start - 1])) != 0) --start;
  if (!Address::is_cloud_scheme(to_lower(text.substr(start, colon - start)))) return std::nullopt;
  std::string_view written = text.substr(start, text.find_first_of("\"'`\\\n,)", colon) - start);
  // The name that holds a placeholder or a pattern could become any. After a space, a command may go on.
  const std::size_t unknown = written.find_first_of("{$%<*?[ ");
  if (unknown != std::string_view::npos) written = written.substr(0, written.rfind('/', unknown));
  try {
    return Address::parse(written);
  } catch (const Error&) {
    return std::nullopt;  // The code may go on to complete it.
  }
}

class Finder {
 public:
  void look_at(const model::Job& job) {
    if (job.tasks.empty()) return;
    for (const model::Task& task : job.tasks) {
      if (!task.disabled) look_at(task);
    }
    const Place file{job.tasks.front().place.file};
    for (const auto& [name, value] : job.parameters) look_at(value, file);
    if (job.settings_json.find("file_arrival") == std::string::npos) return;
    for (const model::Trigger& trigger : model::triggers_of(job.settings_json)) look_at(trigger.url, file);
  }

  std::vector<std::pair<Address, Place>> found;

 private:
  void look_at(const model::Task& task) {
    const model::Task& body = task.body();
    if (task.loop() != nullptr) look_at(task.loop()->inputs, task.place);
    const auto look_at_values = [&](const TextMap& parameters) {
      for (const auto& [name, value] : parameters) look_at(value, body.place);
    };
    if (const auto* sql = std::get_if<model::SqlTask>(&body.action)) {
      if (is_worth_reading(sql->code)) look_at_code(sql->code, "sql");
      look_at_values(sql->parameters);
    } else if (const auto* notebook = std::get_if<model::NotebookTask>(&body.action)) {
      for (const model::Code* code : model::codes_of(*notebook)) look_at_notebook(*code);
      look_at_values(notebook->parameters);
    } else if (const auto* script = std::get_if<model::ScriptTask>(&body.action)) {
      const model::Code code{script->text.value_or(""), {script->file, 1, 1}};
      if (is_worth_reading(code)) look_at_code(code, "python");
      for (const std::string& value : script->parameters) look_at(value, body.place);
    } else if (const auto* wheel = std::get_if<model::WheelTask>(&body.action)) {
      look_at_values(wheel->named_parameters.value_or(TextMap{}));
      for (const std::string& value : wheel->parameters) look_at(value, body.place);
    } else if (const auto* call = std::get_if<model::RunJobTask>(&body.action)) {
      look_at_values(call->parameters);
    }
  }

  bool is_worth_reading(const model::Code& code) {
    return read_.insert(to_string(code.origin)).second && code.text.find("://") != std::string::npos;
  }

  void look_at_notebook(const model::Code& code) {
    if (!is_worth_reading(code)) return;
    try {
      for (const model::Cell& cell : model::parse_notebook(code)) look_at_code(cell.code, cell.language);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is reported where the code is checked.
    }
  }

  // Comments do not count.
  void look_at_code(const model::Code& code, std::string_view language) {
    const std::string_view text = code.text;
    Place place = code.origin;
    std::size_t placed = 0;
    const auto look_between = [&](std::size_t start, std::size_t end) {
      const std::string_view part = text.substr(start, end - start);
      if (part.find("://") == std::string_view::npos) return;
      place = sql::advance(place, text.substr(placed, start - placed));
      placed = start;
      // No column, since the file may have a MAGIC prefix before the code.
      look_at(part, {place.file, place.line});
    };
    if (language == "fs") look_between(0, text.size());
    if (language == "sql") {
      sql::Lexer lexer(text);
      for (sql::Token token = lexer.next(); token.kind != sql::TokenKind::end; token = lexer.next())
        look_between(token.offset, token.end());
    }
    if (language != "python") return;
    for (std::size_t at = 0, end = 0; (at = text.find_first_of("#\"'", end)) != std::string_view::npos;) {
      end = text[at] == '#' ? text.find('\n', at) : python_string_end(text, at);
      if (text[at] != '#') look_between(at, end);
    }
  }

  void look_at(std::string_view text, const Place& place) {
    for (std::size_t at = text.find("://"); at != std::string_view::npos; at = text.find("://", at + 1)) {
      if (auto address = address_at(text, at)) found.emplace_back(*std::move(address), place);
    }
  }

  std::set<std::string> read_;
};

}  // namespace

void check_addresses(const model::JobSet& jobs, const Project& project, const fs::path& home, model::Report& report) {
  if (report.has_errors()) return;
  Finder finder;
  for (const auto& [id, job] : jobs) finder.look_at(*job);
  if (finder.found.empty()) return;
  const auto warn = [&](Problem problem) {
    problem.severity = Severity::warning;
    report.add(std::move(problem));
  };
  try {
    // A cluster reaches the stores by itself.
    if (!warehouse_settings_of(project.folder, home).clusters.empty()) return;
    const Locations locations({.mapping = [&](const Project& of) { return folder_mapping_of(of, home); }}, project);
    std::set<std::string> stores;
    for (const auto& [address, place] : finder.found) {
      if (locations.maps_part_of(address) || !stores.insert(Address{address.scheme, address.store}.key()).second)
        continue;
      Problem problem = Locations::unmapped(address);
      problem.place = place;
      warn(std::move(problem));
    }
  } catch (const Error& error) {
    warn(error.problem());
  }
}

}  // namespace rowcall::bundle

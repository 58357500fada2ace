#include "tasks/python_requests.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/json.h"
#include "base/json_text.h"
#include "base/secrecy.h"
#include "sql/markers.h"
#include "sql/settings.h"
#include "tasks/cluster/attempts.h"
#include "tasks/debugger.h"
#include "tasks/notebook_requests.h"
#include "tasks/replay.h"
#include "tasks/rights.h"
#include "tasks/settings.h"
#include "tasks/sql_code.h"
#include "tasks/stream_requests.h"
#include "warehouse/journal/track.h"

namespace rowcall::tasks {
namespace {

// Searched by key, where base's Json is a list that a request with many parameters would make quadratic.
using Request = nlohmann::json;

constexpr std::size_t task_value_bytes = 256 * limits::mebibyte;

template <typename Value>
std::optional<Value> optional_at(const Request& request, const char* key) {
  const auto found = request.find(key);
  return found == request.end() || found->is_null() ? std::nullopt : std::optional(found->get<Value>());
}

warehouse::Argument argument_in(const Request& argument) {
  return {optional_at<std::string>(argument, "text"), argument.at("type")};
}

warehouse::Script script_in(const Request& request) {
  warehouse::Script script{request.at("text")};
  for (const auto& [name, argument] : request.at("named").items()) script.named[name] = argument_in(argument);
  for (const Request& argument : request.at("positional")) script.positional.push_back(argument_in(argument));
  return script;
}

Json columns_json(const std::vector<Column>& columns) {
  Json list = Json::array();
  for (const Column& column : columns) list.push_back(Json::array({column.name, column.type}));
  return list;
}

class Requests {
 public:
  explicit Requests(const RequestScope& scope)
      : python_(scope.python),
        arrow_(scope.arrow),
        context_(scope.context),
        notebook_(scope.notebook),
        value_bytes_(scope.value_bytes) {}

  std::string reply(const std::string& kind, const Request& request) {
    try {
      if (context_ == nullptr) throw Error("INTERNAL_ERROR", "this process belongs to no attempt");
      return "A" +
             to_text(kind.starts_with("widget.")    ? widget(kind, request)
                     : kind.starts_with("value.")   ? task_value(kind, request)
                     : kind.starts_with("secret.")  ? secret(kind, request)
                     : kind.starts_with("setting.") ? answer_for_settings(kind, request, *context_)
                     : kind.starts_with("notebook.") || kind.starts_with("files.") ? notebook_->answer(kind, request)
                     : kind.starts_with("journal.") ? answer_for_journal(kind, request, *context_, notebook_->paths())
                     : kind.starts_with("stream.")  ? while_alive(answer_for_streams, kind, request)
                     : kind.starts_with("debug.")   ? while_alive(answer_for_debugger, kind, request)
                     : kind.starts_with("cluster.") ? answer_for_cluster(kind, request, *context_)
                                                    : sql(kind, request));
    } catch (const warehouse::NotItsTurn&) {
      return "Wnull";
    } catch (const std::exception& exception) {
      const Problem problem = problem_of(exception);
      if (problem.code == warehouse::cannot_resume) throw;  // The code must not get to catch it.
      const Problem bare{.place = problem.place, .excerpt = problem.excerpt};
      return "F" + to_text({{"code", problem.code},
                            {"message", problem.message},
                            {"hint", problem.hint},
                            {"excerpt", problem.excerpt},
                            {"caret", describe(bare).substr(summarize(bare).size())}});
    }
  }

 private:
  Json widget(const std::string& kind, const Request& request) {
    Widgets& widgets = context_->widgets;
    if (kind == "widget.get") return widgets.get(request.at("name"), optional_at<std::string>(request, "default"));
    if (kind == "widget.all") return widgets.all();
    if (kind == "widget.declare") {
      widgets.declare(request.at("name"), request.at("default"),
                      optional_at<std::vector<std::string>>(request, "choices"));
    } else if (kind == "widget.remove") {
      widgets.remove(request.at("name"));
    } else {
      widgets.remove_all();
    }
    return nullptr;
  }

  // Values travel as JSON text inside a string, so that their numbers keep every digit.
  Json task_value(const std::string& kind, const Request& request) {
    const Attempt& attempt = context_->attempt;
    const std::string name = request.at("name");
    if (kind == "value.get") {
      const std::string task = request.at("task");
      const TextMap& own = context_->outcome.values;
      if (task == attempt.task->key && own.contains(name)) return own.at(name);
      const auto value = attempt.read_value ? attempt.read_value(task, name) : std::nullopt;
      return value ? Json(*value) : Json();
    }
    TextMap& values = context_->outcome.values;
    std::string compact = json_compact(request.at("json").get_ref<const std::string&>());
    const auto replaced = values.find(name);
    const std::size_t total = value_bytes_ + compact.size() - (replaced == values.end() ? 0 : replaced->second.size());
    if (total > task_value_bytes) throw too_large("the task values of one attempt are", task_value_bytes);
    value_bytes_ = total;
    const std::string& value = values[name] = std::move(compact);
    constexpr std::size_t portable_characters = 49'152;
    if (first_characters(value, portable_characters).size() < value.size()) {
      context_->outcome.warn(
          fmt::format("task value '{}' of task '{}' is over Databricks' limit of 48 KiB", name, attempt.task->key));
    }
    return nullptr;
  }

  Json secret(const std::string& kind, const Request& request) {
    const Secrets& secrets = context_->secrets;
    if (kind == "secret.scopes") {
      std::vector<std::string> scopes = secrets.scopes();
      if (context_->confinement) std::erase_if(scopes, std::not_fn(context_->attempt.permissions.may_read_secrets));
      return scopes;
    }
    check_may_read_secrets(*context_, request.at("scope"));
    if (kind == "secret.list") {
      Json keys = Json::array();
      for (const ConfinedFolder::Entry& entry : secrets.list(request.at("scope"))) keys.push_back(entry.name);
      return keys;
    }
    const std::string value = secrets.get(request.at("scope"), request.at("key"));
    context_->note_secret(value);
    return to_base64(value);
  }

  Json while_alive(decltype(answer_for_streams)& respond, const std::string& kind, const Request& request) {
    Json answer;
    python_.while_alive([&](const std::stop_token& stop) { answer = respond(kind, request, *context_, stop); });
    return answer;
  }

  Json sql(const std::string& kind, const Request& request) {
    if (kind == "sql.paste" || kind == "sql.enclose") {
      const std::string text =
          paste_values(request.at("text").get<std::string>(), {"", 1, 1}, WrittenIn::python, *context_);
      return kind == "sql.paste" ? text : enclosable_sql(text);
    }
    if (kind == "sql.markers") return sql::split_at_markers(request.at("text").get_ref<const std::string&>());
    if (kind.starts_with("sql.register_")) return arrow_.register_object(kind, request, *context_);
    const warehouse::Script script = script_in(request);
    if (kind == "sql.describe_constant")
      return columns_json(
          context_->warehouse().connect({.principal = context_->attempt.actor.id})->describe(script).value());
    warehouse::Session& session = context_->session();
    if (kind == "sql.describe") {
      const auto columns = session.describe(script);
      return columns ? columns_json(*columns) : Json();
    }
    std::optional<Table> table;
    python_.while_alive([&](const std::stop_token& stop) {
      if (kind == "sql.fetch") {
        return arrow_.fetch(*context_, script, stop);
      }
      table = context_->execute(script, context_->transcript.room_for_rows(), stop);
    });
    if (kind != "sql.execute") {
      if (table) context_->transcript.show(*std::move(table));
      return {};
    }
    if (!table) table = session.remarks().counts_table();
    if (!table) table = assigned_setting(script);
    if (!table) return {};
    const warehouse::Script result = query_of_rows(*table);
    Json arguments = Json::object();
    for (const auto& [name, argument] : result.named) arguments[name] = argument.text.value();
    return {{"query", result.text}, {"arguments", arguments}};
  }

  // What Spark gives for SET key = value.
  std::optional<Table> assigned_setting(const warehouse::Script& script) {
    const std::vector<std::string> keys = sql::settings_assigned_in(script.text);
    const auto value =
        keys.empty() ? std::nullopt : sql::setting_value(context_->state(), sql::setting_named_in_sql(keys.back()));
    if (!value) return std::nullopt;
    return Table{{{"key", "STRING"}, {"value", "STRING"}}, {to_text({{"key", keys.back()}, {"value", *value}})}};
  }

  PythonEnd& python_;
  ArrowLink& arrow_;
  Context* context_;
  NotebookRequests* notebook_;
  std::size_t& value_bytes_;
};

}  // namespace

std::string reply_to(const std::string& kind, const Request& request, const RequestScope& scope) {
  return Requests(scope).reply(kind, request);
}

Error too_large(std::string_view subject, std::size_t limit) {
  return {"LIMIT_EXCEEDED",
          fmt::format("{} over the limit of {} MiB", subject, limit / limits::mebibyte),
          {},
          "keep large data in a table"};
}

}  // namespace rowcall::tasks

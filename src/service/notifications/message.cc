#include "service/notifications/message.h"

#include <algorithm>
#include <chrono>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "base/json_text.h"
#include "base/secrecy.h"
#include "base/text.h"
#include "base/time.h"

namespace rowcall::service {
namespace {

// Each of its texts is one line.
struct Message {
  std::string headline;
  std::vector<std::string> details;
  std::string link;
  std::int64_t run_id;
};

std::int64_t run_id_in(const Json& body) { return body["run"].value("parent_run_id", body["run"]["run_id"]); }

std::string member(std::string_view object, std::string_view name) {
  for (auto& [key, value] : json_members(object)) {
    if (key == name) return std::move(value);
  }
  return "[]";
}

Message message_of(const std::string& stored, const std::string& server_url, std::size_t items_max,
                   std::size_t characters_max) {
  const auto line = [&](std::string_view text) {
    const std::string whole = printable(text);
    const std::string_view start = first_characters(whole, characters_max);
    return fmt::format("{}{}", start, start.size() < whole.size() ? "..." : "");
  };
  const Json body = parse_json(stored);
  Message message{line(headline_of(body)), {}, "", run_id_in(body)};
  if (!server_url.empty()) message.link = fmt::format("{}/runs/{}", server_url, message.run_id);
  if (const std::string said = body.value("state_message", ""); !said.empty()) message.details.push_back(line(said));
  std::size_t count = 0;
  for (const Json& task : body.contains("task") ? Json::array() : body.value("failed_tasks", Json::array())) {
    if (count++ < items_max)
      message.details.push_back(
          line(fmt::format("Task '{}': {}", task.value("task_key", ""), task.value("error", ""))));
  }
  // A row is taken from the text, since parsing would round its numbers.
  const std::vector<std::string> rows = json_elements(member(stored, "failed_rows"));
  const std::size_t shown = std::min(rows.size(), items_max);
  for (std::size_t i = 0; i < shown; ++i) {
    const Json& row = body["failed_rows"][i];
    message.details.push_back(fmt::format("Row {} of '{}', {}: {}", row.value("index", std::int64_t{}),
                                          row.value("task_key", ""), line(member(rows[i], "input")),
                                          line(row.value("error", ""))));
  }
  if (const auto more = body.value("failed_row_count", std::int64_t{}) - static_cast<std::int64_t>(shown); more > 0)
    message.details.push_back(counted(more, "more row") + " failed.");
  return message;
}

Json slack_form(const Message& message) {
  const auto section = [](const std::string& text) {
    return Json{{"type", "section"}, {"text", {{"type", "plain_text"}, {"text", text}, {"emoji", false}}}};
  };
  Json blocks = Json::array({section(message.headline)});
  for (const std::string& detail : message.details) blocks.push_back(section(detail));
  if (!message.link.empty())
    blocks.push_back(
        {{"type", "section"}, {"text", {{"type", "mrkdwn"}, {"text", "<" + message.link + "|Open the run>"}}}});
  return {{"text", chat_text(message.headline)}, {"mrkdwn", false}, {"blocks", std::move(blocks)}};
}

// An Adaptive Card. Its TextBlock would read Markdown, and a TextRun does not.
Json teams_form(const Message& message) {
  const auto block = [](const std::string& text, const char* weight) {
    const Json run{{"type", "TextRun"}, {"text", text}, {"weight", weight}};
    return Json{{"type", "RichTextBlock"}, {"inlines", Json::array({run})}};
  };
  Json card{{"type", "AdaptiveCard"}, {"version", "1.2"}, {"body", Json::array({block(message.headline, "Bolder")})}};
  for (const std::string& detail : message.details) card["body"].push_back(block(detail, "Default"));
  if (!message.link.empty())
    card["actions"].push_back({{"type", "Action.OpenUrl"}, {"title", "Open the run"}, {"url", message.link}});
  const Json attachment{{"contentType", "application/vnd.microsoft.card.adaptive"}, {"content", std::move(card)}};
  return {{"type", "message"}, {"attachments", Json::array({attachment})}};
}

// By RFC 2047, where a word has at most 75 bytes and whole characters. Text that looks encoded is encoded too.
std::string header_value(std::string_view text) {
  const bool is_ascii = std::ranges::all_of(text, [](char each) { return each >= ' ' && each <= '~'; });
  if (is_ascii && text.size() < 900 && text.find("=?") == std::string_view::npos) return std::string(text);
  std::vector<std::string> words;
  while (!text.empty()) {
    const std::size_t size = std::max<std::size_t>(valid_utf8_length(text.substr(0, 39)), 1);
    words.push_back(fmt::format("=?utf-8?B?{}?=", to_base64(text.substr(0, size))));
    text.remove_prefix(size);
  }
  return join(words, "\r\n ");
}

}  // namespace

std::string headline_of(const Json& body) {
  const std::string run = fmt::format("{} of '{}'", run_id_in(body), body["job"].value("name", ""));
  const std::string subject = body.contains("task")
                                  ? fmt::format("Task '{}' in run {}", body["task"].value("task_key", ""), run)
                                  : "Run " + run;
  if (body.contains("result_state")) return fmt::format("{} ended {}.", subject, body.value("result_state", ""));
  if (!body.contains("expected_seconds")) return subject + " started.";
  return fmt::format("{} is taking longer than {}.", subject,
                     format_duration(1000 * body["expected_seconds"].get<Millis>()));
}

std::string chat_text(std::string_view text) {
  std::string plain;
  for (const char c : text) plain += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
  return plain;
}

std::string body_for(bundle::Destination::Form form, const std::string& stored, const std::string& server_url) {
  if (form == bundle::Destination::Form::webhook) return stored;
  // Teams takes 28 KB, and Slack 50 blocks.
  const Message message = message_of(stored, server_url, 8, 200);
  return to_text(form == bundle::Destination::Form::slack ? slack_form(message) : teams_form(message));
}

std::string mail_for(const std::string& stored, const std::string& server_url, const std::string& from,
                     const std::string& to) {
  const Message message = message_of(stored, server_url, SIZE_MAX, 2000);
  std::vector<std::string> paragraphs{
      message.headline,
      message.link.empty() ? fmt::format("To see it: rowcall runs show {}", message.run_id) : message.link};
  paragraphs.insert(paragraphs.end(), message.details.begin(), message.details.end());
  const Json body = parse_json(stored);
  const std::chrono::sys_seconds time(std::chrono::seconds(body["event_time"].get<Millis>() / 1000));
  // A repeated delivery has the same id, so that a mailbox can drop it.
  std::string mail = fmt::format(
      "Date: {:%a, %d %b %Y %H:%M:%S} +0000\r\nFrom: Rowcall <{}>\r\nTo: <{}>\r\nSubject: {}\r\nMessage-ID: <{}{}>\r\n"
      "Auto-Submitted: auto-generated\r\nMIME-Version: 1.0\r\nContent-Type: text/plain; charset=utf-8\r\n"
      "Content-Transfer-Encoding: base64\r\n\r\n",
      time, from, to, header_value(message.headline), sha256_hex(stored + to).substr(0, 32),
      from.substr(from.find('@')));
  constexpr std::size_t line_bytes = 76;
  const std::string encoded = to_base64(join(paragraphs, "\r\n\r\n") + "\r\n");
  for (std::size_t start = 0; start < encoded.size(); start += line_bytes)
    mail += encoded.substr(start, line_bytes) + "\r\n";
  return mail;
}

}  // namespace rowcall::service

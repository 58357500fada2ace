#include "tasks/attached_python.h"

#include <deque>
#include <set>

#include <poll.h>

#include "tasks/carried_session.h"
#include "tasks/notebook_requests.h"
#include "tasks/python_requests.h"
#include "tasks/stream_requests.h"

namespace rowcall::tasks {
namespace {

using Request = nlohmann::json;

class Line : public PythonEnd {
 public:
  Line(int socket, int bell) : socket_(socket), bell_(bell) {}

  std::string receive() override {
    std::optional<std::string> frame;
    if (repeated.empty()) {
      frame = receive_frame(socket_);
    } else {
      frame = std::move(repeated.front());
      repeated.pop_front();
    }
    if (!frame) throw Error("CANCELED", "the Python process has ended");
    if (copies) copies->push_back(*frame);
    return *std::move(frame);
  }

  void send(std::string_view message) override { send_frame(socket_, message); }

  void while_alive(const std::function<void(const std::stop_token&)>& work) override {
    pollfd bell{bell_, POLLIN, 0};
    if (poll(&bell, 1, 0) > 0) throw Error("CANCELED", "the statement was stopped before it began");
    while_silent({bell, pollfd{socket_, 0, 0}}, work);
  }

  std::deque<std::string> repeated;                    // These come before the socket's frames.
  std::optional<CarriedSession::Registration> copies;  // Gets the frames that are received.

 private:
  int socket_;
  int bell_;
};

}  // namespace

struct AttachedPython::State {
  explicit State(Setup given) : setup(std::move(given)) {}

  void redo(const CarriedSession::Registration& registration) {
    line.repeated.assign(registration.begin() + 1, registration.end());
    const Request request = Request::parse(registration.front());
    arrow.register_object(request.at("kind"), request, context);
  }

  void note_work(const std::string& kind, const Request& request, std::string_view reply) {
    const bool has_failed = reply.starts_with('F');
    if (kind == "stream.define" && !has_failed) running.insert(request.at("name").dump());
    if (kind == "stream.stop" || (kind == "stream.start" && has_failed)) running.erase(request.at("name").dump());
    if (kind == "notebook.start" && !has_failed) running.emplace(reply.substr(1));
    if (kind == "notebook.stop" || (kind == "notebook.poll" && reply != "Anull"))
      running.erase(request.at("number").dump());
  }

  void send_output() {
    Outcome shown{.output = context.transcript.take()};
    for (std::string& warning : std::exchange(outcome.warnings, {})) {
      if (given_warnings.insert(warning).second) shown.warnings.push_back(std::move(warning));
    }
    if (shown.output.cells.empty() && shown.warnings.empty()) return;
    context.redactor()->redact(shown, true);
    conceal_passwords(shown, true);
    line.send("S" + to_text(setup.present(shown)));
  }

  Setup setup;
  Outcome outcome;
  std::stop_token never;
  Line line{setup.socket, setup.bell};
  Context context{setup.attempt, outcome, setup.warehouse, setup.secrets, never};
  Parents parents;
  LibraryCache libraries{setup.facilities.cache_folder, parents};
  NotebookRequests notebook{setup.facilities, libraries, context};
  ArrowLink arrow{line};
  CarriedSession carried{context};
  std::size_t value_bytes = 0;
  std::set<std::string> running;  // The names of streams and the numbers of notebooks, as JSON.
  std::set<std::string> given_warnings;
};

AttachedPython::AttachedPython(Setup setup, std::string_view carried)
    : state_(std::make_unique<State>(std::move(setup))) {
  state_->setup.secrets.redactor();  // What could not be masked must not be shown.
  if (!carried.empty()) state_->carried.unpack(carried, std::bind_front(&State::redo, state_.get()));
}

AttachedPython::~AttachedPython() = default;

bool AttachedPython::answer_next() {
  State& it = *state_;
  const std::optional<std::string> frame = receive_frame(it.setup.socket);
  if (!frame) return false;
  const Request request = Request::parse(*frame);
  const std::string kind = request.at("kind");
  enter_callers_stream(request, it.context);
  if (kind == "sql.register_rows" || kind == "sql.register_function") it.line.copies = {{*frame}};
  const std::string reply = reply_to(kind, request, {it.line, it.arrow, &it.context, &it.notebook, it.value_bytes});
  if (auto copies = std::exchange(it.line.copies, std::nullopt)) it.carried.note(*std::move(copies));
  it.note_work(kind, request, reply);
  it.send_output();
  it.line.send(reply);
  return true;
}

bool AttachedPython::can_move() const { return state_->running.empty(); }

std::string AttachedPython::pack() {
  enter_callers_stream(Request::object(), state_->context);
  return state_->carried.pack();
}

Attempt attached_attempt(std::shared_ptr<const Caller> caller, Project project) {
  return {.task = std::make_shared<model::Task>(model::Task{"python", model::WheelTask{}}),
          .caller = std::move(caller),
          .project = std::move(project)};
}

}  // namespace rowcall::tasks

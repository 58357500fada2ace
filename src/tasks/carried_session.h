#pragma once

#include <functional>
#include <map>

#include "base/json.h"
#include "tasks/context.h"

namespace rowcall::tasks {

// Takes the session of a user's own Python from one owner of the home to the next: its settings, variables, widgets and
// temporary views, and the local rows and UDFs that those may read. A cache is filled again on its next use.
class CarriedSession {
 public:
  // A request that gives the session rows or a function, and then the frames that followed it.
  using Registration = std::vector<std::string>;

  explicit CarriedSession(Context& context) : context_(context) {}

  // Call it once the registration has been carried out.
  void note(Registration registration);
  std::string pack();
  // Into a new session. `redo` carries a registration out.
  void unpack(std::string_view packed, const std::function<void(const Registration&)>& redo);

 private:
  using Numbers = std::map<sql::ObjectPtr, std::size_t>;

  Json refer(const sql::ObjectsByName& objects, Numbers& numbers, Json& definitions) const;
  std::string cache_state(const std::string& view);

  Context& context_;
  std::map<std::weak_ptr<const sql::Object>, Registration, std::owner_less<>> registrations_;
};

}  // namespace rowcall::tasks

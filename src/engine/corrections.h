#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace rowcall::engine {

// Tells which of a loop's new rows is the corrected form of one that has gone.
class Corrections {
 public:
  Corrections(const std::vector<std::string>& gone, const std::vector<std::string>& added)
      : gone_(gone), added_(added) {}

  // The only new row if only one has gone. Else the one that has the most values in common with this row, if no other
  // is as near to either of the two.
  std::optional<std::string> of(const std::string& row) const;

 private:
  class Rows {
   public:
    explicit Rows(const std::vector<std::string>& rows);
    std::optional<std::string> nearest(const std::string& row) const;

    const std::vector<std::string>& texts;

   private:
    std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> holders_;  // By column and value.
  };

  Rows gone_;
  Rows added_;
};

}  // namespace rowcall::engine

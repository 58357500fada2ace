#pragma once

#include <array>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "model/output.h"

namespace rowcall::tasks {

class Context;

// What running attempts have shown so far, with secrets masked. The readers do the work, so an attempt that nobody
// watches pays nothing. Safe to use from many threads.
class LiveOutput {
 public:
  // Lists an attempt for as long as this lives.
  class Entry {
   public:
    Entry(LiveOutput& all, const Context& context);
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry();

   private:
    LiveOutput& all_;
    const Context& context_;
  };

  struct Filter {
    std::int64_t run_id = 0;
    std::string task_key;  // Empty for all, with those of child runs.
    std::optional<std::int64_t> iteration;
    std::int64_t task_id = 0;  // By which the child runs of a loop are known.
  };

  struct Lines {
    std::string mark;  // See `mark_of`.
    std::string text;
  };

  // Gathers the lines that attempts print: all of those that are running, and of those that start later.
  class Follower {
   public:
    Follower(LiveOutput& all, Filter filter);
    Follower(const Follower&) = delete;
    Follower& operator=(const Follower&) = delete;
    ~Follower();

    // For a run whose id is known only once it has started. Until then, every attempt's lines are kept.
    void narrow_to(std::int64_t run_id);
    // Those that are new. If the reader falls far behind, one says that others were left out.
    std::vector<Lines> take();

   private:
    friend Entry;
    struct Cursor {
      std::size_t cell = 0;
      std::size_t item = 0;
      std::size_t offset = 0;
      std::array<std::string, 2> unsettled;  // For each stream.
    };

    void read(const Context& context, bool has_ended);
    void keep(const Context& context, std::string text);

    LiveOutput& all_;
    Filter filter_;
    std::map<const Context*, Cursor> cursors_;
    std::list<std::pair<std::int64_t, Lines>> lines_;  // Each with its top run.
    std::size_t bytes_ = 0;
  };

  // By the attempt's id in the API. Empty if it is not running.
  model::Output so_far(std::int64_t id);

 private:
  std::mutex mutex_;
  std::map<std::int64_t, const Context*> running_;
  std::vector<Follower*> followers_;
};

// The task's key, and the index of each loop around it: "load[3]".
std::string mark_of(const Context& context);

}  // namespace rowcall::tasks

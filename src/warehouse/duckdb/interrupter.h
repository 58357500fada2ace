#pragma once

#include <chrono>
#include <functional>
#include <thread>

#include <duckdb.h>

namespace rowcall::warehouse {

// DuckDB forgets an interrupt that comes just before a statement starts, so this repeats it until the call is over.
class Interrupter {
 public:
  Interrupter(duckdb_connection connection, const std::stop_token& stop)
      : on_stop_(stop, [this, connection] { begin(connection); }) {}

 private:
  void begin(duckdb_connection connection) try {
    thread_ = std::jthread(keep_interrupting, connection);
  } catch (const std::system_error&) {
    duckdb_interrupt(connection);
  }

  static void keep_interrupting(const std::stop_token& is_over, duckdb_connection connection) {
    while (!is_over.stop_requested()) {
      duckdb_interrupt(connection);
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }

  std::jthread thread_;
  std::stop_callback<std::function<void()>> on_stop_;
};

}  // namespace rowcall::warehouse

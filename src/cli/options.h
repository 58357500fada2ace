#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "api/settings.h"
#include "base/text.h"

namespace rowcall::cli {

inline constexpr int exit_success = 0;
inline constexpr int exit_failure = 1;
inline constexpr int exit_usage = 2;

// A parsed command line. Each command reads the members that its flags fill.
struct Options {
  std::string command;  // "run", "runs list".
  std::string home;
  bool json = false;

  std::string job;
  std::string target;
  TextMap variables;
  TextMap parameters;
  std::vector<std::string> only;
  std::optional<int> concurrency;
  std::optional<std::int64_t> limit;
  std::optional<std::string> inputs;
  std::optional<std::string> python;
  bool strict = false;
  std::string warehouse;
  std::string against;

  std::int64_t run_id = 0;
  std::vector<std::string> tasks;
  std::vector<std::int64_t> iterations;
  std::optional<int> attempt;
  std::vector<std::string> where;
  std::vector<std::string> states;
  bool failed = false;
  bool refresh = false;
  bool dry_run = false;
  bool quiet = false;
  bool watch = false;
  bool follow = false;
  std::optional<int> debug_port;
  std::string format;  // csv, parquet or nothing.
  std::string output;

  std::optional<std::string> text;  // SQL, or the retention's days.
  std::string name;
  std::string scope;
  std::string file;
  std::string path;
  std::string database_url;

  std::vector<std::string> python_arguments;
  bool installs = false;
  bool uninstalls = false;
  int socket = -1;
  int bell = -1;

  bool replace = false;
  bool append = false;
  std::optional<std::string> encoding;
  std::optional<std::string> separator;
  std::optional<int> header_line;

  std::string from;
  std::string to;
  std::string step = "day";

  api::Settings server;
  bool read_only = false;

  std::string principal;
  bool is_admin = false;
  bool is_service = false;
  std::optional<int> days;
};

// What was asked for in place of a command: help, the version, the man page or completions.
struct Answer {
  std::string text;
};

// Without the program's name. Throws UsageError.
std::variant<Options, Answer> parse_options(const std::vector<std::string>& given);

}  // namespace rowcall::cli

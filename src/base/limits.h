#pragma once

#include <cstddef>

// Every limit that more than one folder enforces. The manual gives each on its own topic's page.
namespace rowcall::limits {

inline constexpr std::size_t mebibyte = std::size_t{1024} * 1024;

// A job file, SQL file or notebook.
inline constexpr std::size_t file_bytes = 32 * mebibyte;
// JSON and YAML.
inline constexpr int document_depth = 100;

// A loop's inputs, and a SQL result that another task refers to. Past these the task fails; a list is never cut.
inline constexpr std::size_t loop_rows = 10'000'000;
inline constexpr std::size_t loop_bytes = 1024 * mebibyte;
inline constexpr int loop_concurrency = 1000;

// What is kept of one attempt's output. Past these it is cut, and says so.
inline constexpr std::size_t output_table_rows = 10'000;
inline constexpr std::size_t output_bytes = 16 * mebibyte;

inline constexpr int child_job_depth = 3;

}  // namespace rowcall::limits

#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace rowcall {

namespace fs = std::filesystem;

// A user's UTF-8 file, with no byte-order mark and with LF line ends. Throws Error, naming the file, if it is
// missing, over limits::file_bytes or not UTF-8.
std::string read_text_file(const fs::path& file);
std::string read_bytes(const fs::path& file);
// The same checks and clean-up for bytes that came from elsewhere; `name` stands for the file in errors.
std::string clean_text(std::string bytes, const std::string& name);

// Replaces the file in one synced step and creates its folders: a crash leaves the old content or the new.
void write_file(const fs::path& file, std::string_view bytes);
// Waits until a file's content, or a folder's entries, are on disk.
void sync_path(const fs::path& path);

// A new folder under the system's temporary one, removed with its content.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace rowcall

#include "warehouse/files/text_file.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include "base/error.h"
#include "warehouse/files/charset.h"

namespace rowcall::warehouse {
namespace {

constexpr std::size_t line_bytes_max = 32 << 20;
constexpr std::size_t part_bytes = 1 << 20;

std::int64_t line_ends(std::string_view text) {
  std::int64_t count = 0;
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n', end + 1)) ++count;
  return count;
}

}  // namespace

class TextFile::Decoder {
 public:
  Decoder(Descriptor file, bool is_gzip, const std::string& encoding)
      : file_(std::move(file)),
        packed_(is_gzip ? gzdopen(dup(file_.get()), "rb") : nullptr, gzclose),
        charset_(encoding) {
    if (is_gzip && !packed_) throw Error("FAILED_READ_FILE.NO_HINT", "It cannot be opened.");
  }

  // Every line then ends with a line feed. Gives false at the end, and stops before bytes that are not valid.
  bool append_to(std::string& text) {
    std::array<char, 64 << 10> bytes;  // NOLINT(cppcoreguidelines-pro-type-member-init): reading fills it.
    const std::size_t size = read_into(bytes);
    decoded_.clear();
    is_invalid = !charset_.decode({bytes.data(), size}, decoded_);
    std::string_view added = decoded_;
    if (!added.empty() && std::exchange(is_at_start_, false) && added.starts_with("\xEF\xBB\xBF"))
      added.remove_prefix(3);
    while (!added.empty()) {
      if (std::exchange(follows_return_, false) && added[0] == '\n') added.remove_prefix(1);
      const std::string_view run = added.substr(0, added.find('\r'));
      follows_return_ = run.size() < added.size();
      text.append(run).append(follows_return_ ? 1 : 0, '\n');
      added.remove_prefix(std::min(run.size() + 1, added.size()));
    }
    return size > 0 || is_invalid;
  }

  bool is_invalid = false;

 private:
  std::size_t read_into(std::span<char> bytes) {
    const ssize_t size =
        packed_ ? gzread(packed_.get(), bytes.data(), bytes.size()) : read(file_.get(), bytes.data(), bytes.size());
    int status = Z_OK;
    if (packed_) gzerror(packed_.get(), &status);
    if (packed_ && (status != Z_OK || gzdirect(packed_.get()) != 0))
      throw Error("FAILED_READ_FILE.NO_HINT", "It is not gzip, or it is damaged or cut short.");
    if (size < 0) throw Error("FAILED_READ_FILE.NO_HINT", std::generic_category().message(errno) + ".");
    return size;
  }

  Descriptor file_;
  std::unique_ptr<gzFile_s, decltype(&gzclose)> packed_;
  Charset charset_;
  std::string decoded_;
  bool is_at_start_ = true;
  bool follows_return_ = false;
};

TextFile::TextFile(Descriptor file, bool is_gzip, const std::string& encoding)
    : decoder_(std::make_shared<Decoder>(std::move(file), is_gzip, encoding)) {}

bool TextFile::decode_more() {
  text_.erase(0, std::exchange(at_, 0));
  if (decoder_ && decoder_->is_invalid) {
    throw Error("MALFORMED_CHARACTER_CODING",
                fmt::format("Line {} is not valid in its encoding.", lines_read_ + line_ends(text_) + 1), {},
                "Save the file as UTF-8, or name its encoding in the option `encoding`.");
  }
  // No more is decoded than a part, or than one line needs.
  if (text_.size() > line_bytes_max)
    throw Error("LIMIT_EXCEEDED", fmt::format("A line is over the limit of {} MiB.", line_bytes_max >> 20));
  if (decoder_ && decoder_->append_to(text_)) return true;
  decoder_.reset();
  if (text_.empty() || text_.back() == '\n') return false;
  text_ += '\n';
  return true;
}

bool TextFile::next(std::string& line) {
  std::size_t end = text_.find('\n', at_);
  while (end == std::string::npos) {
    const std::size_t searched = text_.size() - at_;
    if (!decode_more()) return false;
    end = text_.find('\n', searched);
  }
  line.assign(text_, at_, end - at_);
  at_ = end + 1;
  ++lines_read_;
  return true;
}

bool TextFile::next_block(std::string& block) {
  const bool has_more = decode_more();
  block = std::exchange(text_, "");
  lines_read_ += line_ends(block);
  return has_more;
}

void TextFile::unread(const std::string& lines) {
  text_.insert(at_, lines + '\n');
  lines_read_ -= line_ends(lines) + 1;
}

std::optional<TextFile> TextFile::take_part() {
  TextFile part;
  part.lines_read_ = lines_read_;
  if (!next(part.text_)) return std::nullopt;
  while (text_.size() - at_ < part_bytes && decoder_ && !decoder_->is_invalid) decode_more();
  const std::string_view rest = std::string_view(text_).substr(at_);
  const std::string_view whole_lines = rest.substr(0, rest.rfind('\n') + 1);
  (part.text_ += '\n') += whole_lines;
  at_ += whole_lines.size();
  lines_read_ += line_ends(whole_lines);
  return part;
}

}  // namespace rowcall::warehouse

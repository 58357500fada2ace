// The program that decodes ORC for Rowcall, whose socket is its standard input. liborc trusts a file too far to run
// beside the warehouse, and loading it would slow every command.
#include <cstdlib>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <orc/OrcFile.hh>
#include <sys/resource.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "warehouse/files/orc/wire.h"

namespace rowcall::warehouse::orc_wire {
namespace {

using Int128 = __int128;

constexpr std::uint64_t batch_rows = 1024;
constexpr std::size_t message_bytes = 1 << 20;
constexpr std::size_t row_bytes_max = 256 << 20;
constexpr std::uint64_t buffer_bytes_max = std::uint64_t{1} << 30;
constexpr const char* spark_type_key = "spark.sql.catalyst.type";

struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void send(const Writer& message) {
  if (!send_frame(STDIN_FILENO, message.bytes)) std::_Exit(0);
}

Reader receive() {
  std::optional<std::string> frame = receive_frame(STDIN_FILENO);
  if (!frame) std::_Exit(0);
  return Reader(*std::move(frame));
}

class RemoteFile final : public orc::InputStream {
 public:
  explicit RemoteFile(std::uint64_t size) : size_(size) {}

  std::uint64_t getLength() const override { return size_; }
  std::uint64_t getNaturalReadSize() const override { return 256 << 10; }
  const std::string& getName() const override { return name_; }
  void read(void* buffer, std::uint64_t size, std::uint64_t offset) override {
    if (offset > size_ || size > size_ - offset) throw std::runtime_error("it points past its own end");
    send(Writer(Word::need).put(offset).put(size));
    Reader reply = receive();
    reply.take<Word>();
    reply.take_text().copy(static_cast<char*>(buffer), size);
  }

 private:
  std::uint64_t size_;
  std::string name_ = "the file";
};

// A few damaged bytes can ask for any amount.
class BoundedPool final : public orc::MemoryPool {
 public:
  char* malloc(std::uint64_t size) override {
    if (size > buffer_bytes_max)
      throw Refusal(
          fmt::format("ORC that needs over {} GiB for {} rows of a column", buffer_bytes_max >> 30, batch_rows));
    return new char[size];
  }
  void free(char* bytes) override { delete[] bytes; }
};

std::string quoted_name(const std::string& name) {
  std::string result = "`";
  for (const char letter : name) result.append(letter == '`' ? 2 : 1, letter);
  return result + "`";
}

// Spark stores its types that ORC lacks as numbers, with a note.
std::string spark_note(const orc::Type& type) {
  return type.hasAttributeKey(spark_type_key) ? type.getAttributeValue(spark_type_key) : "";
}

// As Spark reads it. Throws Refusal, with the type that has no counterpart.
std::string sql_type(const orc::Type& type) {
  if (spark_note(type).starts_with("interval") || spark_note(type).starts_with("time("))
    throw Refusal(spark_note(type));
  std::vector<std::string> parts;
  parts.reserve(type.getSubtypeCount());
  for (std::uint64_t i = 0; i < type.getSubtypeCount(); ++i) {
    parts.push_back((type.getKind() == orc::STRUCT ? quoted_name(type.getFieldName(i)) + ": " : "") +
                    sql_type(*type.getSubtype(i)));
  }
  switch (type.getKind()) {
    case orc::LONG:
      return spark_note(type) == "timestamp_ntz" ? "timestamp_ntz" : "bigint";
    case orc::VARCHAR:
    case orc::CHAR:
      return "string";
    case orc::LIST:
      return fmt::format("array<{}>", fmt::join(parts, ", "));
    case orc::MAP:
      return fmt::format("map<{}>", fmt::join(parts, ", "));
    case orc::STRUCT:
      return fmt::format("struct<{}>", fmt::join(parts, ", "));
    case orc::DECIMAL:
      if (type.getPrecision() == 0) throw Refusal("decimal without a precision");
      return type.toString();
    case orc::UNION:
    case orc::TIMESTAMP_INSTANT:
    case orc::GEOMETRY:
    case orc::GEOGRAPHY:
      throw Refusal(type.toString());
    default:
      return type.toString();
  }
}

void send_columns(const orc::Type& row) {
  if (row.getKind() != orc::STRUCT) throw Refusal("ORC whose rows are not structs");
  Writer message(Word::columns);
  for (std::uint64_t i = 0; i < row.getSubtypeCount(); ++i) {
    message.put_text(row.getFieldName(i));
    try {
      message.put_text(sql_type(*row.getSubtype(i))).put_text("");
    } catch (const Refusal& refusal) {
      message.put_text("").put_text(refusal.what());
    }
  }
  send(message);
}

class RowSender {
 public:
  explicit RowSender(const orc::Reader& file)
      : file_(file), is_of_spark_(file.hasMetadataValue("org.apache.spark.version")) {}

  void send_rows(const std::list<std::uint64_t>& columns) {
    orc::RowReaderOptions options;
    const auto rows = file_.createRowReader(options.include(columns));
    const orc::Type& type = rows->getSelectedType();
    for (const auto batch = rows->createRowBatch(batch_rows); rows->next(*batch);) {
      for (std::uint64_t row = 0; row < batch->numElements; ++row) {
        message_.put(true);
        put_fields(type, *batch, row);
        if (message_.bytes.size() > message_bytes) send(std::exchange(message_, Writer(Word::rows)));
      }
    }
    send(message_);
    send(Writer(Word::end));
  }

 private:
  template <typename Batch>
  static const Batch& as(const orc::ColumnVectorBatch& batch) {
    return static_cast<const Batch&>(batch);
  }

  void put_fields(const orc::Type& type, const orc::ColumnVectorBatch& batch, std::uint64_t row) {
    for (std::uint64_t i = 0; i < type.getSubtypeCount(); ++i)
      put(*type.getSubtype(i), *as<orc::StructVectorBatch>(batch).fields[i], row);
  }

  // `parts` has an array's elements, or a map's keys and values.
  void put_items(const orc::Type& type, std::initializer_list<const orc::ColumnVectorBatch*> parts,
                 const std::int64_t* bounds) {
    message_.put(bounds[1] - bounds[0]);
    for (std::int64_t item = bounds[0]; item < bounds[1]; ++item) {
      std::uint64_t index = 0;
      for (const orc::ColumnVectorBatch* part : parts) put(*type.getSubtype(index++), *part, item);
    }
  }

  void put(const orc::Type& type, const orc::ColumnVectorBatch& batch, std::uint64_t row) {
    if (row >= batch.numElements) throw std::runtime_error("a column is shorter than its parent says");
    if (message_.bytes.size() > row_bytes_max)
      throw Refusal(fmt::format("an ORC row of over {} MiB", row_bytes_max >> 20));
    const bool is_present = !batch.hasNulls || batch.notNull[row] != 0;
    message_.put(is_present);
    if (!is_present) return;
    switch (type.getKind()) {
      case orc::FLOAT:
      case orc::DOUBLE:
        message_.put(as<orc::DoubleVectorBatch>(batch).data[row]);
        return;
      case orc::STRING:
      case orc::VARCHAR:
      case orc::CHAR:
      case orc::BINARY: {
        const auto& texts = as<orc::StringVectorBatch>(batch);
        message_.put_text({texts.data[row], static_cast<std::size_t>(texts.length[row])});
        return;
      }
      case orc::STRUCT:
        return put_fields(type, batch, row);
      case orc::LIST: {
        const auto& lists = as<orc::ListVectorBatch>(batch);
        return put_items(type, {lists.elements.get()}, &lists.offsets[row]);
      }
      case orc::MAP: {
        const auto& maps = as<orc::MapVectorBatch>(batch);
        return put_items(type, {maps.keys.get(), maps.elements.get()}, &maps.offsets[row]);
      }
      default:
        message_.put(integer_of(type, batch, row));
    }
  }

  Int128 integer_of(const orc::Type& type, const orc::ColumnVectorBatch& batch, std::uint64_t row) const {
    if (type.getKind() == orc::DECIMAL && type.getPrecision() <= 18)
      return as<orc::Decimal64VectorBatch>(batch).values[row];
    if (type.getKind() == orc::DECIMAL) {
      const orc::Int128& digits = as<orc::Decimal128VectorBatch>(batch).values[row];
      return Int128{digits.getHighBits()} << 64 | digits.getLowBits();
    }
    if (type.getKind() == orc::TIMESTAMP) {
      constexpr std::int64_t day_seconds = 86'400;
      const auto& times = as<orc::TimestampVectorBatch>(batch);
      const std::int64_t seconds = times.data[row];
      const std::int64_t day = seconds / day_seconds - (seconds % day_seconds < 0 ? 1 : 0);
      return (Int128{gregorian(day) - day} * day_seconds + seconds) * 1'000'000 + times.nanoseconds[row] / 1000;
    }
    const std::int64_t number = as<orc::LongVectorBatch>(batch).data[row];
    return type.getKind() == orc::DATE ? gregorian(number) : number;
  }

  // Spark writes days before 15 October 1582 by the Julian calendar. Others may not, and liborc does not tell.
  std::int64_t gregorian(std::int64_t day) const {
    constexpr std::int64_t first_gregorian_day = -141'427;
    constexpr std::int64_t julian_march_of_year_0 = -719'470;
    if (day >= first_gregorian_day) return day;
    if (!is_of_spark_ || day < julian_march_of_year_0)
      throw Refusal("days before 1582 in ORC that Spark did not write");
    const std::int64_t centuries = (4 * (day - julian_march_of_year_0) + 3) / 1461 / 100;
    return day + 2 - (centuries - centuries / 4);
  }

  const orc::Reader& file_;
  bool is_of_spark_;
  Writer message_{Word::rows};
};

[[noreturn]] void serve() {
  BoundedPool pool;
  std::unique_ptr<orc::Reader> file;
  while (true) {
    Reader request = receive();
    if (request.take<Word>() == Word::open) {
      orc::ReaderOptions options;
      file =
          orc::createReader(std::make_unique<RemoteFile>(request.take<std::uint64_t>()), options.setMemoryPool(pool));
      send_columns(file->getType());
      continue;
    }
    std::list<std::uint64_t> columns;
    while (!request.is_done()) columns.push_back(request.take<std::uint64_t>());
    RowSender(*file).send_rows(columns);
  }
}

}  // namespace
}  // namespace rowcall::warehouse::orc_wire

int main() {
  using namespace rowcall::warehouse::orc_wire;
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  try {
    serve();
  } catch (const Refusal& refusal) {
    send(Writer(Word::refusal).put_text(refusal.what()));
  } catch (const std::exception& error) {
    send(Writer(Word::failure).put_text(error.what()));
  }
  return 1;
}

// SQL Server, through FreeTDS's DB-Library.
#include <algorithm>
#include <cstring>
#include <mutex>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/socket.h>
#define MSDBLIB
#include <sybdb.h>

#include "base/descriptor.h"
#include "sql/source.h"
#include "sql/values/datetime.h"
#include "warehouse/databases/drivers.h"

#define DB(name) LOADED("libsybdb.so.5", name)

namespace rowcall::warehouse {
namespace {

using sql::Kind;
using sql::Type;
using sql::Value;
using Tests = RemoteColumn::Tests;

// The types that sybdb.h does not name.
constexpr int unique_identifier = 36, variant = 98, fixed_characters = 175, user_type = 240;

// The library reports through handlers of the whole process, on the thread that called it.
struct Complaints {
  std::string of_server;
  std::string of_library;
};
thread_local Complaints complaints;

int note_message(DBPROCESS*, DBINT, int, int severity, char* text, char*, char*, int) {
  constexpr int mere_information = 10;
  if (severity > mere_information && complaints.of_server.empty()) complaints.of_server = text;
  return 0;
}

int note_error(DBPROCESS*, int, int, int system_error, char* text, char* system_text) {
  if (complaints.of_library.empty())
    complaints.of_library =
        system_error > 0 && system_text != nullptr ? fmt::format("{}: {}", text, system_text) : text;
  return INT_CANCEL;
}

// The library takes a server's address and its certificate only from a section of a file. Gives that one's name.
std::string configure(const Source& source) {
  source.refuse("integratedSecurity columnEncryptionSetting", "false disabled");
  source.refuse("authentication", "sqlpassword notspecified");
  source.refuse("accessToken trustStore clientCertificate failoverPartner");
  const std::string encrypt = to_lower(source.parameter("encrypt", "true"));
  const bool is_strict = encrypt == "strict", encrypts = is_strict || source.flag("encrypt", true);
  const bool verifies = is_strict || (encrypts && !source.flag("trustServerCertificate", false));
  const std::string instance = source.parameter("instanceName"), named = source.parameter("hostNameInCertificate");
  const bool is_pattern = named.starts_with("*.") && source.host.ends_with(to_lower(named.substr(1)));
  TextMap settings{{"host", source.host},
                   {"tds version", "7.4"},
                   {"connect timeout", std::to_string(source.number("loginTimeout", 30))},
                   {"encryption", is_strict  ? "strict"
                                  : encrypts ? "require"
                                             : "request"}};
  settings.insert(instance.empty() || source.port != default_port(source.engine)
                      ? std::pair("port", std::to_string(source.port))
                      : std::pair("instance", instance));
  if (verifies) settings["ca file"] = source.parameter("serverCertificate", "system");
  if (verifies && !named.empty() && !is_pattern) settings["certificate hostname"] = named;
  std::string section;
  for (const auto& [name, value] : settings) {
    if (value.find_first_of("\r\n;#") != std::string::npos)
      throw connection_error(fmt::format("its {} is not valid", name));
    section += fmt::format("{} = {}\n", name, value);
  }

  static const Descriptor file = [] {
    Descriptor made(memfd_create("freetds.conf", MFD_CLOEXEC));
    if (!made || DB(dbinit)() == FAIL) throw connection_error("its library cannot start");
    DB(dberrhandle)(note_error);
    DB(dbmsghandle)(note_message);
    DB(dbsetifile)(fmt::format("/proc/self/fd/{}", made.get()).data());
    return made;
  }();
  static std::mutex mutex;
  static std::map<std::string, std::string> names;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = names.try_emplace(section, fmt::format("{}-{}", source.host, names.size()));
  if (is_new && !write_all(file.get(), fmt::format("[{}]\n{}", entry->second, section)))
    throw system_failure("configure FreeTDS");
  return entry->second;
}

RemoteColumn column_of(DBPROCESS* process, int number, const Source& source) {
  DBCOL2 facts{.SizeOfStruct = sizeof facts};
  DB(dbtablecolinfo)(process, number, reinterpret_cast<DBCOL*>(&facts));
  const std::string name = DB(dbcolname)(process, number);
  const Kind local_time = source.flag("preferTimestampNTZ", false) ? Kind::timestamp_ntz : Kind::timestamp;
  constexpr int tick = 4000;  // DATETIME counts in 300ths of a second, and the others in tenths of a microsecond.
  if (facts.ServerType == variant) return {.name = name, .unreadable = "sql_variant"};
  switch (DB(dbcoltype)(process, number)) {
    case SYBBIT:
      return {name, Kind::boolean, Tests::all};
    case SYBINT1:
    case SYBINT2:
      return {name, Kind::int16, Tests::all};
    case SYBINT4:
      return {name, Kind::int32, Tests::all};
    case SYBINT8:
      return {name, Kind::int64, Tests::all};
    case SYBREAL:
      return {name, Kind::float32};
    case SYBFLT8:
      return {name, Kind::float64};
    case SYBNUMERIC:
    case SYBDECIMAL:
      return decimal_column(name, facts.Precision, facts.Scale);
    case SYBMONEY:
      return decimal_column(name, 19, 4);
    case SYBMONEY4:
      return decimal_column(name, 10, 4);
    case SYBMSDATE:
      return {name, Kind::date, Tests::all};
    case SYBDATETIME:
    case SYBDATETIME4:
    case SYBMSDATETIME2:
      return {name, local_time, Tests::all, tick};
    case SYBMSDATETIMEOFFSET:
      return {name, Kind::timestamp, Tests::all, tick};
    case SYBMSTIME:
      return {name, local_time};
    case unique_identifier:
      return {name, Type::padded(36)};
    case SYBBINARY:
    case SYBIMAGE:
    case user_type:
      return {name, Kind::binary};
    case SYBCHAR:
      return {name, facts.ServerType == fixed_characters ? Type::padded(facts.ServerMaxLength) : Kind::string,
              Tests::ascii_equality};
    case SYBTEXT:
    case SYBNTEXT:
      return {name};
    default:
      return {.name = name, .unreadable = fmt::format("number {}", facts.ServerType)};
  }
}

template <typename Item>
Item load(const BYTE* data) {
  Item item;
  std::memcpy(&item, data, sizeof item);
  return item;
}

Value time_value(DBPROCESS* process, int type, const BYTE* data, const RemoteColumn& column) {
  DBDATEREC2 parts{};
  if (DB(dbanydatecrack)(process, &parts, type, data) == FAIL) throw unfit_value(column, "a time that cannot be read");
  const std::int64_t days = type == SYBMSTIME ? 0 : sql::to_days({parts.year, parts.month, parts.day}).value();
  if (column.type.is(Kind::date)) return Value::of_integer(days);
  const int micros = type == SYBMSTIME     ? parts.nanosecond / 1'000'000 * 1000
                     : type == SYBDATETIME ? (parts.nanosecond + 500'000) / 1'000'000 * 1000
                                           : parts.nanosecond / 1000;
  const int minutes = parts.hour * 60 + parts.minute - (type == SYBMSDATETIMEOFFSET ? parts.tzone : 0);
  return Value::of_integer(days * sql::micros_per_day + minutes * sql::micros_per_minute +
                           parts.second * sql::micros_per_second + micros);
}

Value value_of(DBPROCESS* process, int number, const RemoteColumn& column) {
  const BYTE* data = DB(dbdata)(process, number);
  if (data == nullptr) return {};
  const int type = DB(dbcoltype)(process, number), size = DB(dbdatlen)(process, number);
  if (column.type.is_datetime()) return time_value(process, type, data, column);
  if (type == SYBREAL) return Value::of_real(load<float>(data));
  if (type == SYBFLT8) return Value::of_real(load<double>(data));
  if (type == SYBCHAR || type == SYBTEXT || type == SYBNTEXT || column.type.is(Kind::binary))
    return parse_value({reinterpret_cast<const char*>(data), static_cast<std::size_t>(size)}, column);
  std::array<BYTE, 100> text{};
  if (DB(dbconvert)(process, type, data, size, SYBCHAR, text.data(), text.size()) < 0)
    throw unfit_value(column, "a value that cannot be read");
  return parse_value(trim({reinterpret_cast<const char*>(text.data()), text.size()}), column);
}

class SqlServer final : public Client {
 public:
  explicit SqlServer(const Source& source) : source_(source) {
    const std::string section = configure(source);
    const std::unique_ptr<LOGINREC, decltype(&dbloginfree)> login(DB(dblogin)(), DB(dbloginfree));
    const std::pair<std::string, int> settings[] = {{source.user, DBSETUSER},
                                                    {source.password, DBSETPWD},
                                                    {source.database, DBSETDBNAME},
                                                    {source.parameter("applicationName", "Rowcall"), DBSETAPP},
                                                    {"UTF-8", DBSETCHARSET}};
    for (const auto& [value, which] : settings) {
      if (DB(dbsetlname)(login.get(), value.c_str(), which) == FAIL)
        throw connection_error("a name or the password is too long");
    }
    if (equals_ignoring_case(source.parameter("applicationIntent"), "ReadOnly"))
      DB(dbsetlbool)(login.get(), 1, DBSETREADONLY);
    complaints = {};
    process_ = {DB(tdsdbopen)(login.get(), section.c_str(), 1), DB(dbclose)};
    if (!process_)
      throw connection_error(complaints.of_server.empty()
                                 ? complaints.of_library + ", or its certificate is not trusted"
                                 : complaints.of_server);
    socket_ = Descriptor(fcntl(DB(dbiordesc)(get()), F_DUPFD_CLOEXEC, 0));
    // What a JDBC session has, and that an error ends a transaction.
    execute(
        "SET TEXTSIZE 2147483647; SET ANSI_NULLS, ANSI_NULL_DFLT_ON, ANSI_PADDING, ANSI_WARNINGS, "
        "CONCAT_NULL_YIELDS_NULL, QUOTED_IDENTIFIER, XACT_ABORT ON");
  }

  void execute(const std::string& statement) override {
    send(statement);
    finish();
  }

  std::vector<RemoteColumn> describe(const std::string& query) override {
    begin_rows(query + "\nWHERE 1 = 0");
    std::vector<RemoteColumn> columns;
    for (int number = 1; number <= DB(dbnumcols)(get()); ++number) columns.push_back(column_of(get(), number, source_));
    check(DB(dbcanquery)(get()));
    finish();
    return columns;
  }

  void open(const std::string& query, const std::vector<RemoteColumn>& columns) override {
    begin_rows(query);
    for (int i = 0; i < std::ssize(columns); ++i) {
      if (i < DB(dbnumcols)(get()) && column_of(get(), i + 1, source_).type == columns[i].type) continue;
      throw database_error(fmt::format("the type of the column `{}` has changed", columns[i].name));
    }
    columns_ = &columns;
  }

  bool next(std::vector<Value>& row) override {
    complaints = {};
    if (check(DB(dbnextrow)(get())) == NO_MORE_ROWS) return finish(), false;
    for (int i = 0; i < std::ssize(row); ++i) row[i] = value_of(get(), i + 1, (*columns_)[i]);
    return true;
  }

  // The server drops a backslash that ends a line, even in a string, and the library stops at a NUL.
  std::string quote(std::string_view text) override {
    std::string doubled(2 * text.size() + 1, '\0');
    if (!text.empty()) DB(dbsafestr)(get(), text.data(), static_cast<DBINT>(text.size()), doubled.data(), -1, DBSINGLE);
    doubled.resize(text.size() + std::ranges::count(text, '\''));
    std::string quoted = "N'";
    for (const char c : doubled) {
      if ((c == '\n' || c == '\r') && quoted.ends_with('\\')) quoted += "' + N'";
      quoted += c == '\0' ? "' + NCHAR(0) + N'" : std::string(1, c);
    }
    return quoted.size() == doubled.size() + 2 ? quoted + '\'' : "(CAST(N'' AS nvarchar(max)) + " + quoted + "')";
  }

  bool is_alive() override try {
    if (DB(dbdead)(get()) != 0) return false;
    execute("SELECT 1");
    return true;
  } catch (const Error&) {
    return false;
  }

  // The server ends the work of a connection that closes.
  void interrupt() noexcept override { shutdown(socket_.get(), SHUT_RDWR); }

 private:
  DBPROCESS* get() const { return process_.get(); }

  // An error in mid-read comes only as a message.
  int check(int status) const {
    if (status != FAIL && complaints.of_server.empty() && complaints.of_library.empty()) return status;
    const std::string message = complaints.of_server.empty() ? complaints.of_library : complaints.of_server;
    if (DB(dbdead)(get()) != 0) throw connection_error("the connection was lost: " + message);
    DB(dbcancel)(get());
    throw database_error(message);
  }

  void send(const std::string& statement) const {
    complaints = {};
    check(DB(dbcmd)(get(), statement.c_str()));
    check(DB(dbsqlexec)(get()));
  }

  void begin_rows(const std::string& query) const {
    send(query);
    while (check(DB(dbresults)(get())) != NO_MORE_RESULTS) {
      if (DB(dbnumcols)(get()) > 0) return;
    }
    throw database_error("the query gave no columns");
  }

  void finish() const {
    while (check(DB(dbresults)(get())) != NO_MORE_RESULTS) check(DB(dbcanquery)(get()));
  }

  const Source source_;
  std::unique_ptr<DBPROCESS, decltype(&dbclose)> process_{nullptr, nullptr};
  Descriptor socket_;
  const std::vector<RemoteColumn>* columns_ = nullptr;
};

}  // namespace

std::unique_ptr<Client> connect_sqlserver(const Source& source) { return std::make_unique<SqlServer>(source); }

}  // namespace rowcall::warehouse

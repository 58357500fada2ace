// PostgreSQL, through libpq. Rows come in its binary form, a chunk at a time.
#include <algorithm>

#include <fcntl.h>
#include <fmt/format.h>
#include <libpq-fe.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/descriptor.h"
#include "sql/source.h"
#include "warehouse/databases/drivers.h"
#include "warehouse/databases/postgresql_types.h"

#define PQ(name) LOADED("libpq.so.5", PQ##name)

namespace rowcall::warehouse {
namespace {

struct Release {
  void operator()(PGconn* connection) const { PQ(finish)(connection); }
  void operator()(PGresult* result) const { PQ(clear)(result); }
  void operator()(PGcancelConn* canceller) const { PQ(cancelFinish)(canceller); }
  void operator()(char* text) const { PQ(freemem)(text); }
};
template <typename Thing>
using Owned = std::unique_ptr<Thing, Release>;

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text) result.append(special.find(c) != std::string_view::npos ? "\\" : "") += c;
  return result;
}

// Every setting is given, even if empty, or libpq would take it from the machine's variables and files.
std::string connection_text(const Source& source) {
  source.refuse(
      "socketFactory sslhostnameverifier authenticationPluginClassName replication service sslpasswordcallback");
  source.refuse("sslfactory",
                "org.postgresql.ssl.nonvalidatingfactory org.postgresql.ssl.defaultjavasslfactory "
                "org.postgresql.ssl.libpqfactory");
  source.refuse("gssEncMode", "disable allow prefer");
  const std::string factory = to_lower(source.parameter("sslfactory"));
  std::string mode = to_lower(source.parameter("sslmode", source.flag("ssl", false) ? "verify-full" : "prefer"));
  const bool uses_system_roots = factory.ends_with("defaultjavasslfactory") && mode != "disable";
  if (factory.ends_with("nonvalidatingfactory") && mode.starts_with("verify")) mode = "require";
  std::string options = source.parameter("options");
  if (const std::string schema = source.parameter("currentSchema"); !schema.empty())
    options += " -c search_path=" + escaped(schema, " \t\n\r\f\v\\");
  const std::string kind = to_lower(source.parameter("targetServerType", "any"));
  const TextMap settings{{"host", source.host},
                         {"hostaddr", ""},
                         {"port", std::to_string(source.port)},
                         {"dbname", source.database},
                         {"user", source.user},
                         {"password", source.password},
                         {"passfile", "/nonexistent"},
                         {"options", options},
                         {"application_name", source.parameter("ApplicationName", "Rowcall")},
                         {"client_encoding", "UTF8"},
                         {"connect_timeout", std::to_string(source.number("connectTimeout", 10))},
                         {"keepalives_idle", "60"},
                         {"gssencmode", "disable"},
                         {"sslmode", uses_system_roots ? "verify-full" : mode},
                         {"sslrootcert", uses_system_roots ? "system" : source.parameter("sslrootcert")},
                         {"sslcert", source.parameter("sslcert")},
                         {"sslkey", source.parameter("sslkey")},
                         {"sslcertmode", source.parameter("sslcert").empty() ? "disable" : "allow"},
                         {"sslpassword", source.parameter("sslpassword", " ")},  // With none it would ask the terminal.
                         {"channel_binding", source.parameter("channelBinding", "prefer")},
                         {"target_session_attrs", kind == "primary" || kind == "master"    ? "read-write"
                                                  : kind == "secondary" || kind == "slave" ? "read-only"
                                                                                           : "any"}};
  std::string text;
  for (const auto& [name, value] : settings) text += fmt::format("{}='{}' ", name, escaped(value, "'\\"));
  return text;
}

class Postgresql final : public Client {
 public:
  explicit Postgresql(const Source& source)
      : source_(source), connection_(PQ(connectdb)(connection_text(source).c_str())) {
    if (PQ(status)(get()) != CONNECTION_OK) throw connection_error(PQ(errorMessage)(get()));
    PQ(setNoticeProcessor)(get(), [](void*, const char*) {}, nullptr);
    socket_ = Descriptor(fcntl(PQ(socket)(get()), F_DUPFD_CLOEXEC, 0));
    canceller_.reset(PQ(cancelCreate)(get()));
    const char* encoding = PQ(parameterStatus)(get(), "server_encoding");
    holds_utf8_ = encoding != nullptr && encoding == std::string_view("UTF8");
    execute("SET TimeZone = 'UTC'; SET DateStyle = ISO; SET extra_float_digits = 3");
    if (source.flag("readOnly", false)) execute("SET default_transaction_read_only = on");
  }

  void execute(const std::string& statement) override { checked(PQ(exec)(get(), statement.c_str())); }

  std::vector<RemoteColumn> describe(const std::string& query) override {
    checked(PQ(prepare)(get(), "", query.c_str(), 0, nullptr));
    const Owned<PGresult> shape = checked(PQ(describePrepared)(get(), ""));
    std::vector<PostgresqlType> types;
    std::vector<std::string> unknown;
    for (int i = 0; i < PQ(nfields)(shape.get()); ++i) {
      const Oid oid = types.emplace_back(PQ(ftype)(shape.get(), i), PQ(fmod)(shape.get(), i)).oid;
      if (!is_known_type(oid))
        unknown.push_back(fmt::format("({}, {}::oid, {}::oid, {})", i, oid, PQ(ftable)(shape.get(), i),
                                      PQ(ftablecol)(shape.get(), i)));
    }
    if (!unknown.empty()) find_arrays(unknown, types);
    std::vector<RemoteColumn> columns;
    columns.reserve(types.size());
    for (int i = 0; i < std::ssize(types); ++i)
      columns.push_back(postgresql_column(PQ(fname)(shape.get(), i), types[i], source_, holds_utf8_));
    return columns;
  }

  void open(const std::string& query, const std::vector<RemoteColumn>& columns) override {
    constexpr int binary = 1, chunk_rows = 256;
    if (PQ(sendQueryParams)(get(), query.c_str(), 0, nullptr, nullptr, nullptr, nullptr, binary) == 0) checked(nullptr);
    PQ(setChunkedRowsMode)(get(), chunk_rows);
    columns_ = &columns;
    row_ = rows_ = 0;
  }

  bool next(std::vector<sql::Value>& row) override {
    while (row_ == rows_) {
      if (!fetch()) return false;
    }
    const PGresult* chunk = chunk_.get();
    for (int i = 0; i < std::ssize(row); ++i) {
      const int size = PQ(getlength)(chunk, row_, i);
      if (size == 0 && PQ(getisnull)(chunk, row_, i) != 0) {
        row[i].is_null = true;
      } else {
        decode_postgresql({PQ(getvalue)(chunk, row_, i), static_cast<std::size_t>(size)}, (*columns_)[i], row[i]);
      }
    }
    ++row_;
    return true;
  }

  std::string quote(std::string_view text) override {
    if (text.find('\0') != std::string_view::npos) throw database_error("its text cannot hold the character NUL");
    const Owned<char> quoted(PQ(escapeLiteral)(get(), text.data(), text.size()));
    if (!quoted) throw database_error(PQ(errorMessage)(get()));
    return quoted.get();
  }

  bool is_alive() override {
    // A server that has closed it has left something to read.
    pollfd unasked{socket_.get(), POLLIN, 0};
    return PQ(status)(get()) == CONNECTION_OK && PQ(transactionStatus)(get()) != PQTRANS_ACTIVE &&
           poll(&unasked, 1, 0) == 0;
  }

  void interrupt() noexcept override {
    constexpr int patience_ms = 2000;
    PGcancelConn* canceller = canceller_.get();
    auto state = PQ(cancelStart)(canceller) != 0 ? PGRES_POLLING_WRITING : PGRES_POLLING_FAILED;
    while (state == PGRES_POLLING_WRITING || state == PGRES_POLLING_READING) {
      pollfd awaited{PQ(cancelSocket)(canceller), static_cast<short>(state == PGRES_POLLING_READING ? POLLIN : POLLOUT),
                     0};
      state = poll(&awaited, 1, patience_ms) > 0 ? PQ(cancelPoll)(canceller) : PGRES_POLLING_FAILED;
    }
    shutdown(socket_.get(), SHUT_RDWR);
  }

 private:
  PGconn* get() const { return connection_.get(); }

  Owned<PGresult> checked(PGresult* given) const {
    Owned<PGresult> result(given);
    const ExecStatusType status = PQ(resultStatus)(given);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_TUPLES_CHUNK ||
        status == PGRES_EMPTY_QUERY)
      return result;
    const auto field = [&](int code) {
      const char* text = PQ(resultErrorField)(given, code);
      return std::string(text == nullptr ? "" : text);
    };
    const std::string message = field(PG_DIAG_MESSAGE_PRIMARY), detail = field(PG_DIAG_MESSAGE_DETAIL);
    if (PQ(status)(get()) != CONNECTION_OK || field(PG_DIAG_SEVERITY_NONLOCALIZED) == "FATAL")
      throw connection_error("the connection was lost: " + (message.empty() ? PQ(errorMessage)(get()) : message));
    throw database_error(message.empty() ? PQ(resStatus)(status) : detail.empty() ? message : message + ". " + detail);
  }

  // An array is as deep as its column was declared.
  void find_arrays(const std::vector<std::string>& unknown, std::vector<PostgresqlType>& types) const {
    const std::string query = fmt::format(
        "SELECT place, typelem, greatest(attndims, 1) FROM (VALUES {}) AS asked(place, type, relation, number) "
        "JOIN pg_catalog.pg_type ON oid = type AND typcategory = 'A' "
        "LEFT JOIN pg_catalog.pg_attribute ON attrelid = relation AND attnum = number",
        join(unknown, ", "));
    const Owned<PGresult> arrays = checked(PQ(exec)(get(), query.c_str()));
    for (int row = 0; row < PQ(ntuples)(arrays.get()); ++row) {
      const auto number = [&](int column) { return parse_integer(PQ(getvalue)(arrays.get(), row, column)).value(); };
      PostgresqlType& type = types.at(number(0));
      type = {static_cast<unsigned>(number(1)), type.modifier, static_cast<int>(std::min<std::int64_t>(number(2), 6))};
    }
  }

  bool fetch() {
    PGresult* result = PQ(getResult)(get());
    chunk_.reset();
    if (result == nullptr) return false;
    chunk_ = checked(result);
    for (int i = 0; i < std::ssize(*columns_); ++i) {
      if (!is_read_as(PQ(ftype)(result, i), (*columns_)[i]))
        throw database_error(fmt::format("the type of the column `{}` has changed", (*columns_)[i].name));
    }
    row_ = 0;
    rows_ = PQ(ntuples)(result);
    return true;
  }

  const Source source_;
  Owned<PGconn> connection_;
  Descriptor socket_;  // A copy, which stays open if libpq closes its own.
  Owned<PGcancelConn> canceller_;
  bool holds_utf8_ = false;
  const std::vector<RemoteColumn>* columns_ = nullptr;
  Owned<PGresult> chunk_;
  int row_ = 0, rows_ = 0;
};

}  // namespace

std::unique_ptr<Client> connect_postgresql(const Source& source) { return std::make_unique<Postgresql>(source); }

}  // namespace rowcall::warehouse

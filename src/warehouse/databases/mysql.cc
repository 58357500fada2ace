// MySQL and MariaDB, through MariaDB's Connector/C. Rows come as text, one at a time.
#include <fcntl.h>
#include <fmt/format.h>
#include <mariadb/errmsg.h>
#include <mariadb/mysql.h>
#include <sys/socket.h>

#include "base/descriptor.h"
#include "sql/values/datetime.h"
#include "warehouse/databases/drivers.h"

#define MY(name) LOADED("libmariadb.so.3", mysql_##name)

namespace rowcall::warehouse {
namespace {

using sql::Kind;
using sql::Value;
using Tests = RemoteColumn::Tests;

enum Wire : unsigned { as_text, bits, time_of_day, year, calendar };

struct Release {
  void operator()(MYSQL* connection) const { MY(close)(connection); }
  void operator()(MYSQL_RES* result) const { MY(free_result)(result); }
};
template <typename Thing>
using Owned = std::unique_ptr<Thing, Release>;

void choose_tls(MYSQL* connection, const Source& source) {
  source.refuse("trustCertificateKeyStoreUrl clientCertificateKeyStoreUrl trustStore keyStore");
  // The two JDBC drivers have their own words. Connector/J checks no certificate unless it is told to.
  const std::string roots = source.parameter("serverSslCert");
  const bool checks =
      source.flag("verifyServerCertificate", !roots.empty()) && !source.flag("trustServerCertificate", false);
  const bool insists = source.flag("requireSSL", false) || source.flag("useSSL", false);
  const std::string mode = to_lower(source.parameter("sslMode", !source.flag("useSSL", true) ? "disabled"
                                                                : checks                     ? "verify_identity"
                                                                : insists                    ? "required"
                                                                                             : "preferred"));
  if (mode == "disabled" || mode == "disable" || mode == "false") return;
  const my_bool yes = 1, verifies = mode.starts_with("verify") || mode == "true" ? 1 : 0;
  if (verifies == 0 && mode != "preferred" && mode != "required" && mode != "trust")
    throw Error("INVALID_OPTION_VALUE",
                "The option sslMode is DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY.");
  MY(options)(connection, MYSQL_OPT_SSL_ENFORCE, &yes);
  MY(options)(connection, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verifies);
  if (verifies != 0 && !roots.empty()) MY(options)(connection, MYSQL_OPT_SSL_CA, roots.c_str());
}

bool needs_tls(const Source& source) {
  const std::string mode = to_lower(source.parameter("sslMode"));
  if (mode.empty())
    return source.flag("useSSL", true) && (source.flag("requireSSL", false) || source.flag("useSSL", false));
  return mode != "preferred" && !mode.starts_with("disable") && mode != "false";
}

Owned<MYSQL> log_in(const Source& source, unsigned patience_seconds) {
  static const int started = MY(server_init)(0, nullptr, nullptr);  // Not safe from two threads at once.
  Owned<MYSQL> connection(started == 0 ? MY(init)(nullptr) : nullptr);
  if (!connection) throw connection_error("its library cannot start");
  MYSQL* raw = connection.get();
  const unsigned no = 0, tcp = MYSQL_PROTOCOL_TCP;
  MY(options)(raw, MYSQL_OPT_LOCAL_INFILE, &no);  // Or the server could ask for any file of this machine.
  MY(options)(raw, MYSQL_OPT_PROTOCOL, &tcp);
  MY(options)(raw, MYSQL_OPT_CONNECT_TIMEOUT, &patience_seconds);
  MY(options)(raw, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  MY(options)(raw, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &no);
  MY(options)(raw, MARIADB_OPT_RESTRICTED_AUTH,
              "mysql_native_password,caching_sha2_password,sha256_password,client_ed25519,parsec");
  choose_tls(raw, source);
  const char* database = source.database.empty() ? nullptr : source.database.c_str();
  if (MY(real_connect)(raw, source.host.c_str(), source.user.c_str(), source.password.c_str(), database, source.port,
                       nullptr, 0) == nullptr)
    throw connection_error(MY(error)(raw));
  if (needs_tls(source) && MY(get_ssl_cipher)(raw) == nullptr) throw connection_error("it does not offer TLS");
  return connection;
}

RemoteColumn column_of(const MYSQL_FIELD& field, const Source& source, bool is_in_utc) {
  constexpr unsigned binary_charset = 63, character_bytes = 4;
  const std::string name(field.name, field.name_length);
  const bool is_unsigned = (field.flags & UNSIGNED_FLAG) != 0;
  const auto whole = [&](Kind with_sign, Kind without) {
    return RemoteColumn{name, is_unsigned ? without : with_sign, Tests::all};
  };
  const auto timed = [&](Kind kind, std::int64_t slack) {
    return RemoteColumn{
        .name = name, .type = kind, .tests = Tests::all, .slack = slack, .makes_nulls = true, .wire = calendar};
  };
  const Kind local_time = source.flag("preferTimestampNTZ", false) ? Kind::timestamp_ntz : Kind::timestamp;
  switch (field.type) {
    case MYSQL_TYPE_TINY:
      if (field.length == 1 && source.flag("tinyInt1isBit", true)) return {name, Kind::boolean};
      return whole(Kind::int8, Kind::int16);
    case MYSQL_TYPE_SHORT:
      return whole(Kind::int16, Kind::int32);
    case MYSQL_TYPE_INT24:
      return whole(Kind::int32, Kind::int32);
    case MYSQL_TYPE_LONG:
      return whole(Kind::int32, Kind::int64);
    case MYSQL_TYPE_LONGLONG:
      return is_unsigned ? decimal_column(name, 20, 0) : whole(Kind::int64, Kind::int64);
    case MYSQL_TYPE_FLOAT:
      return {name, is_unsigned ? Kind::float64 : Kind::float32};
    case MYSQL_TYPE_DOUBLE:
      return {name, Kind::float64};
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL:
      return decimal_column(name, static_cast<int>(field.length) - (field.decimals > 0 ? 1 : 0) - (is_unsigned ? 0 : 1),
                            static_cast<int>(field.decimals));
    case MYSQL_TYPE_BIT:
      return {.name = name, .type = field.length == 1 ? Kind::boolean : Kind::binary, .wire = bits};
    case MYSQL_TYPE_YEAR:
      if (!source.flag("yearIsDateType", true)) return {name, Kind::int16};
      return {.name = name, .type = Kind::date, .wire = year};
    case MYSQL_TYPE_DATE:
      return timed(Kind::date, 0);
    case MYSQL_TYPE_DATETIME:
      return timed(local_time, 0);
    case MYSQL_TYPE_TIMESTAMP:  // It is shown in the session's zone, whose clock may go back.
      return timed(Kind::timestamp, is_in_utc ? 0 : 2 * sql::micros_per_hour);
    case MYSQL_TYPE_TIME:
      return {.name = name, .type = local_time, .wire = time_of_day};
    case MYSQL_TYPE_JSON:
    case MYSQL_TYPE_NULL:
      return {name};
    default:
      break;
  }
  if (field.charsetnr == binary_charset) return {name, Kind::binary};
  const bool is_labelled = (field.flags & (ENUM_FLAG | SET_FLAG)) != 0;
  const bool is_padded = field.type == MYSQL_TYPE_STRING;
  return {name, is_padded ? sql::Type::padded(static_cast<int>(field.length / character_bytes)) : Kind::string,
          is_labelled ? Tests::none : Tests::ascii_equality};
}

// "-838:59:59.000000", which Spark cuts to milliseconds.
Value time_value(std::string_view text, const RemoteColumn& column) {
  const bool is_negative = text.starts_with('-');
  const std::size_t colon = std::min(text.find(':'), text.size());
  const auto hours = parse_integer(text.substr(0, colon));
  const auto rest = sql::parse_timestamp(fmt::format("1970-01-01 00{}", text.substr(colon)), false);
  if (!hours || !rest) throw unfit_value(column, printable(text));
  return Value::of_integer(*hours * sql::micros_per_hour + *rest / 1000 * (is_negative ? -1000 : 1000));
}

Value value_of(std::string_view text, const RemoteColumn& column) {
  if (column.wire == time_of_day) return time_value(text, column);
  if (column.wire != as_text && column.wire != bits && (text.starts_with("0000-00-00") || text == "0000")) return {};
  if (column.wire != bits) return parse_value(text, column);
  if (column.type.is(Kind::boolean)) return Value::of_boolean(text.find_first_not_of('\0') != std::string_view::npos);
  std::string digits;
  // As Spark writes them: each byte as a Java integer, with no zeros before it.
  for (const signed char byte : text) digits += fmt::format("{:b}", static_cast<std::uint32_t>(int{byte}));
  return Value::of_text(std::move(digits));
}

class Mysql final : public Client {
 public:
  explicit Mysql(const Source& source) : source_(source) {
    source.refuse("serverTimezone connectionTimeZone timezone", "utc gmt etc/utc +00:00 local auto disabled");
    source.refuse("forceConnectionTimeZoneToSession socketFactory credentialType useReadOnlyTransactions", "false");
    connection_ = log_in(source, (source.number("connectTimeout", 30'000) + 999U) / 1000);
    socket_ = Descriptor(fcntl(MY(get_socket)(get()), F_DUPFD_CLOEXEC, 0));
    id_ = MY(thread_id)(get());
    // As JDBC does: a value that does not fit is an error, and a slow reader is not cut off.
    const std::string own = source.parameter("sessionVariables");
    execute("SET autocommit = 1, net_write_timeout = 600, sql_mode = concat(@@sql_mode, ',STRICT_TRANS_TABLES')");
    if (!own.empty()) execute("SET " + own);
    const Owned<MYSQL_RES> zone =
        result_of("SELECT if(@@time_zone = 'SYSTEM', @@system_time_zone, @@time_zone) IN ('UTC', '+00:00')");
    const char* const* row = zone ? MY(fetch_row)(zone.get()) : nullptr;
    is_in_utc_ = row != nullptr && row[0] != nullptr && row[0][0] == '1';
  }
  Mysql(const Mysql&) = delete;
  Mysql& operator=(const Mysql&) = delete;
  ~Mysql() override {
    if (rows_) shutdown(socket_.get(), SHUT_RDWR);  // Freeing them would read them all.
  }

  void execute(const std::string& statement) override { result_of(statement); }

  std::vector<RemoteColumn> describe(const std::string& query) override {
    const Owned<MYSQL_RES> shape = result_of(query + "\nWHERE 1 = 0");
    std::vector<RemoteColumn> columns;
    while (const MYSQL_FIELD* field = shape ? MY(fetch_field)(shape.get()) : nullptr)
      columns.push_back(column_of(*field, source_, is_in_utc_));
    return columns;
  }

  void open(const std::string& query, const std::vector<RemoteColumn>& columns) override {
    if (MY(real_query)(get(), query.data(), query.size()) == 0) rows_.reset(MY(use_result)(get()));
    check();
    if (!rows_ || MY(num_fields)(rows_.get()) < columns.size()) throw database_error("the query gave other columns");
    columns_ = &columns;
  }

  bool next(std::vector<Value>& row) override {
    const char* const* texts = MY(fetch_row)(rows_.get());
    if (texts == nullptr) {
      check();
      rows_.reset();
      return false;
    }
    const unsigned long* sizes = MY(fetch_lengths)(rows_.get());
    for (std::size_t i = 0; i < row.size(); ++i)
      row[i] = texts[i] == nullptr ? Value{} : value_of({texts[i], sizes[i]}, (*columns_)[i]);
    return true;
  }

  std::string quote(std::string_view text) override {
    std::string quoted(2 * text.size() + 2, '\'');
    quoted.resize(1 + MY(real_escape_string)(get(), quoted.data() + 1, text.data(), text.size()));
    return quoted + '\'';
  }

  bool is_alive() override { return !rows_ && MY(ping)(get()) == 0; }

  void interrupt() noexcept override {
    try {
      const std::string statement = fmt::format("KILL {}", id_);
      MY(real_query)(log_in(source_, 2).get(), statement.data(), statement.size());
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it then stops when it next sends rows.
    }
    shutdown(socket_.get(), SHUT_RDWR);
  }

 private:
  MYSQL* get() const { return connection_.get(); }

  void check() const {
    const unsigned code = MY(errno)(get());
    if (code == CR_SERVER_LOST || code == CR_SERVER_GONE_ERROR || code == CR_SSL_CONNECTION_ERROR)
      throw connection_error(fmt::format("the connection was lost: {}", MY(error)(get())));
    if (code != 0) throw database_error(MY(error)(get()));
  }

  Owned<MYSQL_RES> result_of(const std::string& statement) const {
    Owned<MYSQL_RES> result(MY(real_query)(get(), statement.data(), statement.size()) == 0 ? MY(store_result)(get())
                                                                                           : nullptr);
    check();
    return result;
  }

  const Source source_;
  Owned<MYSQL> connection_;
  Descriptor socket_;
  unsigned long id_ = 0;
  bool is_in_utc_ = false;
  const std::vector<RemoteColumn>* columns_ = nullptr;
  Owned<MYSQL_RES> rows_;
};

}  // namespace

std::unique_ptr<Client> connect_mysql(const Source& source) { return std::make_unique<Mysql>(source); }

}  // namespace rowcall::warehouse

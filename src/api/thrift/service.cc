#include "api/thrift/service.h"

#include <algorithm>

#include <TCLIService.h>
#include <fmt/format.h>

#include "api/browsing.h"
#include "api/cluster_routes.h"
#include "api/thrift/parameters.h"
#include "api/thrift/row_sets.h"
#include "api/thrift/wire.h"
#include "sql/settings.h"

namespace rowcall::api {
namespace {

using namespace hive;
using State = TOperationState;

// The first has Databricks' additions, and the second parameters.
constexpr int first_spark_protocol = 42'241;
constexpr int spark_protocol = 42'249;
// A driver can only cancel between its requests, so these are short.
constexpr Millis direct_wait_ms = 1000;
constexpr Millis poll_wait_ms = 200;

THandleIdentifier handle_of(std::string uuid) {
  std::erase(uuid, '-');
  THandleIdentifier handle;
  handle.guid = sql::from_hex(uuid);
  handle.secret = std::string(handle.guid.size(), '\0');  // The caller's token is what counts.
  return handle;
}

std::string id_of(const THandleIdentifier& handle) {
  if (handle.guid.size() != 16) throw not_found("the request has no valid handle");
  std::string uuid = to_lower(sql::to_hex(handle.guid));
  for (const std::size_t at : {8, 13, 18, 23}) uuid.insert(at, "-");
  return uuid;
}

TGetOperationStatusResp status_of(const StatementStatus& status) {
  TGetOperationStatusResp answer;
  answer.__set_operationState(!status.has_ended                  ? State::RUNNING_STATE
                              : status.result                    ? State::FINISHED_STATE
                              : !status.error                    ? State::CLOSED_STATE
                              : status.error->code == "CANCELED" ? State::CANCELED_STATE
                                                                 : State::ERROR_STATE);
  answer.__set_hasResultSet(true);
  if (status.changed_rows) answer.__set_numModifiedRows(*status.changed_rows);
  if (!status.error) return answer;
  answer.__set_sqlState(sql_state_of(*status.error));
  answer.__set_errorMessage(statement_error_text(*status.error));
  answer.__set_displayMessage(answer.errorMessage);
  return answer;
}

// Settings for one statement. Drivers put only tags and their own options there.
void check_overlay(const std::map<std::string, std::string>& settings) {
  for (const auto& [key, value] : settings) {
    const sql::SettingKind kind = sql::kind_of_setting(sql::setting_named_in_sql(key));
    if (kind != sql::SettingKind::own && kind != sql::SettingKind::tuning)
      throw not_implemented(fmt::format("the setting '{}' for a single statement; use SET", key));
  }
}

template <typename Request>
Browsing by_patterns(Listing listing, const Request& request) {
  std::string catalog = request.catalogName;
  std::erase(catalog, '\\');
  return {listing,
          catalog,
          {matching_jdbc_pattern(request.catalogName), matching_jdbc_pattern(request.schemaName),
           matching_jdbc_pattern(request.objectName)}};
}

NamePatterns by_names(const std::string& catalog, const std::string& schema, const std::string& table) {
  return {matching_name(catalog), matching_name(schema), matching_name(table)};
}

// NOLINTBEGIN(readability-identifier-naming): the methods are the protocol's.
class Handler final : public TCLIServiceIf {
 public:
  explicit Handler(const Call& call) : call_(call) {}

  std::exception_ptr escaped;  // Thrift's processor would swallow it.

  void OpenSession(TOpenSessionResp& answer, const TOpenSessionReq& request) override {
    const std::int64_t theirs = std::max<std::int64_t>(request.client_protocol_i64, request.client_protocol);
    answer.serverProtocolVersion = static_cast<int>(std::clamp<std::int64_t>(theirs, 0, spark_protocol));
    guard(answer, [&] {
      if (theirs < first_spark_protocol) throw not_implemented("Hive's own drivers; use one of Databricks'");
      const auto session = std::make_shared<SqlSession>(call_.site.service, cluster_with_id(call_, call_.path.at("id")),
                                                        caller_, call_.site.session_options);
      session->set_up(request.initialNamespace.catalogName, request.initialNamespace.schemaName,
                      {request.configuration.begin(), request.configuration.end()}, call_.site.stopping.get_token());
      answer.sessionHandle.sessionId = handle_of(statements_.open_session(session));
      answer.initialNamespace.catalogName = session->first_schema().at(0);
      answer.initialNamespace.schemaName = session->first_schema().at(1);
      answer.__isset.sessionHandle = answer.__isset.initialNamespace = answer.canUseMultipleCatalogs = true;
    });
  }

  void CloseSession(TStatusResp& answer, const TSessionReq& request) override {
    guard(answer, [&] { statements_.close_session(caller_, id_of(request.sessionHandle.sessionId)); });
  }

  void GetInfo(TGetInfoResp& answer, const TGetInfoReq& request) override {
    guard(answer, [&] {
      statements_.session(call_.actor, id_of(request.sessionHandle.sessionId));
      const std::map<int, std::string> values{{TGetInfoType::CLI_SERVER_NAME, "Spark SQL"},
                                              {TGetInfoType::CLI_DBMS_NAME, "Spark SQL"},
                                              {TGetInfoType::CLI_DBMS_VER, "4.1.0"},
                                              {TGetInfoType::CLI_USER_NAME, call_.actor.name()}};
      const int type = request.infoType;
      if (!values.contains(type)) throw not_implemented(fmt::format("GetInfo of type {}", type));
      answer.infoValue.stringValue = values.at(type);
    });
  }

  void ExecuteStatement(TOperationResp& answer, const TExecuteStatementReq& request) override {
    begin(answer, request, TOperationType::EXECUTE_STATEMENT, [&](const SqlSession& session) {
      check_overlay(request.confOverlay);
      const auto shown = session.cluster ? std::nullopt : query_for_drivers_show(call_, request.statement);
      StatementRequest statement{"", shown ? *shown : script_of(request),
                                 request.canReadArrowResult ? arrow_form(request.useArrowNativeTypes) : columns_form(),
                                 request.queryTimeout};
      statement.form.is_compressed = request.canReadArrowResult && request.canDecompressLZ4Result;
      if (request.resultRowLimit > 0) statement.form.row_limit = request.resultRowLimit;
      return statement;
    });
  }

  void GetTypeInfo(TOperationResp& answer, const TBrowseReq& request) override {
    browse(answer, request, TOperationType::GET_TYPE_INFO, {Listing::types});
  }

  void GetCatalogs(TOperationResp& answer, const TBrowseReq& request) override {
    browse(answer, request, TOperationType::GET_CATALOGS, {Listing::catalogs});
  }

  void GetSchemas(TOperationResp& answer, const TBrowseReq& request) override {
    browse(answer, request, TOperationType::GET_SCHEMAS, by_patterns(Listing::schemas, request));
  }

  void GetTables(TOperationResp& answer, const TGetTablesReq& request) override {
    Browsing browsing = by_patterns(Listing::tables, request);
    browsing.table_types = request.tableTypes;
    browse(answer, request, TOperationType::GET_TABLES, browsing);
  }

  void GetTableTypes(TOperationResp& answer, const TBrowseReq& request) override {
    browse(answer, request, TOperationType::GET_TABLE_TYPES, {Listing::table_types});
  }

  void GetColumns(TOperationResp& answer, const TBrowseReq& request) override {
    Browsing browsing = by_patterns(Listing::columns, request);
    browsing.column = matching_jdbc_pattern(request.columnName);
    browse(answer, request, TOperationType::GET_COLUMNS, browsing);
  }

  void GetFunctions(TOperationResp& answer, const TBrowseReq& request) override {
    browse(answer, request, TOperationType::GET_FUNCTIONS, by_patterns(Listing::functions, request));
  }

  void GetPrimaryKeys(TOperationResp& answer, const TBrowseReq& request) override {
    browse(answer, request, TOperationType::UNKNOWN,
           {.listing = Listing::primary_keys,
            .names = by_names(request.catalogName, request.schemaName, request.objectName)});
  }

  void GetCrossReference(TOperationResp& answer, const TGetCrossReferenceReq& request) override {
    browse(answer, request, TOperationType::UNKNOWN,
           {.listing = Listing::foreign_keys,
            .names = by_names(request.foreignCatalogName, request.foreignSchemaName, request.foreignTableName),
            .parent = by_names(request.parentCatalogName, request.parentSchemaName, request.parentTableName)});
  }

  void GetOperationStatus(TGetOperationStatusResp& answer, const TOperationReq& request) override {
    guard(answer, [&] {
      answer = status_of(statements_.wait(caller_, id_of(request.operationHandle.operationId), poll_wait_ms));
    });
  }

  void CancelOperation(TStatusResp& answer, const TOperationReq& request) override {
    guard(answer, [&] { statements_.cancel(caller_, id_of(request.operationHandle.operationId)); });
  }

  void CloseOperation(TStatusResp& answer, const TOperationReq& request) override {
    guard(answer, [&] { statements_.close(caller_, id_of(request.operationHandle.operationId)); });
  }

  void GetResultSetMetadata(TGetResultSetMetadataResp& answer, const TOperationReq& request) override {
    guard(answer, [&] { answer = metadata_of(*result_of(id_of(request.operationHandle.operationId))); });
  }

  void FetchResults(TFetchResultsResp& answer, const TFetchResultsReq& request) override {
    guard(answer, [&] {
      if (request.fetchType != 0) throw not_implemented("fetching a statement's log");
      if (request.orientation != TFetchOrientation::FETCH_NEXT && request.orientation != TFetchOrientation::FETCH_FIRST)
        throw not_implemented("fetching rows in any order but forwards");
      const std::string id = id_of(request.operationHandle.operationId);
      const auto result = result_of(id);
      fetch(answer, id, *result, request);
      if (request.includeResultSetMetadata) answer.__set_resultSetMetadata(metadata_of(*result));
    });
  }

 private:
  template <typename Answer, typename Work>
  void guard(Answer& answer, const Work& work) try {
    work();
  } catch (const std::exception& failure) {
    const Problem problem = problem_of(failure);
    const auto* refusal = dynamic_cast<const Refusal*>(&failure);
    // These are for HTTP, where drivers wait and try again, and the audit log sees a denial.
    if (problem.code == "SERVER_STOPPING" ||
        (refusal != nullptr && (refusal->status() == 429 || refusal->status() == 403)))
      escaped = std::current_exception();
    const bool is_unknown = refusal != nullptr && refusal->status() == 404;
    answer.status.statusCode = is_unknown ? TStatusCode::INVALID_HANDLE_STATUS : TStatusCode::ERROR_STATUS;
    answer.status.__set_sqlState(sql_state_of(problem));
    answer.status.__set_errorMessage(is_unknown ? problem.message : statement_error_text(problem));
    answer.status.__set_displayMessage(answer.status.errorMessage);
  }

  template <typename Request, typename Make>
  void begin(TOperationResp& answer, const Request& request, TOperationType::type type, const Make& make_statement) {
    guard(answer, [&] {
      const std::string session_id = id_of(request.sessionHandle.sessionId);
      const auto session = statements_.session(call_.actor, session_id);
      const std::string id = statements_.start(session, session_id, make_statement(*session));
      answer.__isset.operationHandle = answer.operationHandle.hasResultSet = true;
      answer.operationHandle.operationId = handle_of(id);
      answer.operationHandle.operationType = type;
      while (!request.runAsync && !statements_.wait(caller_, id, direct_wait_ms).has_ended) continue;
      answer.__isset.directResults = request.__isset.getDirectResults;
      if (answer.__isset.directResults) give_directly(answer.directResults, id, request.getDirectResults);
    });
  }

  template <typename Request>
  void browse(TOperationResp& answer, const Request& request, TOperationType::type type, const Browsing& browsing) {
    begin(answer, request, type, [&](const SqlSession& session) {
      if (session.cluster)
        throw not_implemented("browsing a cluster's catalog through a driver; use SHOW and DESCRIBE");
      return StatementRequest{"", browsing_query(call_, browsing), columns_form()};
    });
  }

  // So that a quick statement takes one request.
  void give_directly(TSparkDirectResults& direct, const std::string& id, const TSparkGetDirectResults& wanted) {
    const StatementStatus status = statements_.wait(caller_, id, direct_wait_ms);
    direct.operationStatus = status_of(status);
    if (!status.result) return;
    direct.__set_resultSetMetadata(metadata_of(*status.result));
    TFetchResultsReq first_page;
    first_page.maxRows = wanted.maxRows;
    first_page.maxBytes = wanted.maxBytes;
    fetch(direct.resultSet, id, *status.result, first_page);
    direct.resultSet.__set_resultSetMetadata(direct.resultSetMetadata);
    direct.__isset.resultSet = true;
    direct.__isset.closeOperation = !direct.resultSet.hasMoreRows;
    if (direct.__isset.closeOperation) statements_.close(caller_, id);
  }

  std::shared_ptr<const Result> result_of(const std::string& id) {
    const StatementStatus status = statements_.wait(caller_, id, 0);
    if (status.error) throw Error(*status.error);
    if (!status.result || !status.result->form.is_for_thrift)
      throw invalid(status.has_ended ? "the statement's result has been closed" : "the statement is still running");
    return status.result;
  }

  void fetch(TFetchResultsResp& answer, const std::string& id, const Result& result, const TFetchResultsReq& request) {
    std::size_t first = 0;
    std::size_t end = 0;
    statements_.with_cursor(caller_, id, [&](std::size_t& next) {
      if (request.orientation == TFetchOrientation::FETCH_FIRST) next = 0;
      if (request.__isset.startRowOffset) {
        const auto ends_before = [&](const Result::Chunk& chunk) {
          return chunk.row_offset + chunk.row_count <= request.startRowOffset;
        };
        next = std::ranges::partition_point(result.chunks, ends_before) - result.chunks.begin();
      }
      first = next;
      next = end = page_end(result, first, request.maxRows, request.maxBytes);
    });
    answer.results = page_of(result, first, end);
    answer.__isset.results = true;
    answer.hasMoreRows = end < result.chunks.size();
  }

  const Call& call_;
  Statements& statements_ = call_.site.statements;
  const PrincipalId caller_ = call_.actor.id;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

Response answer_thrift(const Call& call) {
  constexpr int list_items_max = 65'536;
  const auto handler = std::make_shared<Handler>(call);
  std::string request = call.request.body;
  std::string answer;
  try {
    if (!TCLIServiceProcessor(handler).process(reader_of(request, list_items_max), writer_to(answer), nullptr))
      throw apache::thrift::TException("it is no call");
  } catch (const apache::thrift::TException& failure) {
    throw Refusal(
        400, "MALFORMED_REQUEST",
        fmt::format("the body is not a message of Thrift's binary protocol within the limits: {}", failure.what()));
  }
  if (handler->escaped) std::rethrow_exception(handler->escaped);
  return {std::move(answer), "application/x-thrift"};
}

}  // namespace rowcall::api

// The part of HiveServer2's protocol, with Databricks' additions, that its drivers use. The names are the protocol's own.
// A field that is not listed here is skipped when it arrives.
namespace cpp rowcall.hive

enum TTypeId {
  BOOLEAN_TYPE = 0, TINYINT_TYPE = 1, SMALLINT_TYPE = 2, INT_TYPE = 3, BIGINT_TYPE = 4, FLOAT_TYPE = 5, DOUBLE_TYPE = 6,
  STRING_TYPE = 7, TIMESTAMP_TYPE = 8, BINARY_TYPE = 9, ARRAY_TYPE = 10, MAP_TYPE = 11, STRUCT_TYPE = 12, DECIMAL_TYPE = 15,
  NULL_TYPE = 16, DATE_TYPE = 17, INTERVAL_YEAR_MONTH_TYPE = 20, INTERVAL_DAY_TIME_TYPE = 21
}
enum TStatusCode { SUCCESS_STATUS = 0, ERROR_STATUS = 3, INVALID_HANDLE_STATUS = 4 }
enum TOperationState {
  RUNNING_STATE = 1, FINISHED_STATE = 2, CANCELED_STATE = 3, CLOSED_STATE = 4, ERROR_STATE = 5
}
enum TOperationType {
  EXECUTE_STATEMENT = 0, GET_TYPE_INFO = 1, GET_CATALOGS = 2, GET_SCHEMAS = 3, GET_TABLES = 4, GET_TABLE_TYPES = 5,
  GET_COLUMNS = 6, GET_FUNCTIONS = 7, UNKNOWN = 8
}
enum TFetchOrientation { FETCH_NEXT = 0, FETCH_FIRST = 4 }
enum TSparkRowSetType { ARROW_BASED_SET = 0, COLUMN_BASED_SET = 1 }
enum TGetInfoType { CLI_SERVER_NAME = 13, CLI_DBMS_NAME = 17, CLI_DBMS_VER = 18, CLI_USER_NAME = 47 }

struct TStatus { 1: TStatusCode statusCode, 3: optional string sqlState, 5: optional string errorMessage, 6: optional string displayMessage }
struct THandleIdentifier { 1: binary guid, 2: binary secret }
struct TSessionHandle { 1: THandleIdentifier sessionId }
struct TOperationHandle { 1: THandleIdentifier operationId, 2: TOperationType operationType, 3: bool hasResultSet }
struct TNamespace { 1: string catalogName, 2: string schemaName }

// Schemas

struct TTypeQualifierValue { 1: i32 i32Value }
struct TTypeQualifiers { 1: map<string, TTypeQualifierValue> qualifiers }
struct TPrimitiveTypeEntry { 1: TTypeId type, 2: optional TTypeQualifiers typeQualifiers }
struct TTypeEntry { 1: TPrimitiveTypeEntry primitiveEntry }
struct TTypeDesc { 1: list<TTypeEntry> types }
struct TColumnDesc { 1: string columnName, 2: TTypeDesc typeDesc, 3: i32 position }
struct TTableSchema { 1: list<TColumnDesc> columns }

// Rows

struct TBoolColumn { 1: list<bool> values, 2: binary nulls }
struct TByteColumn { 1: list<i8> values, 2: binary nulls }
struct TI16Column { 1: list<i16> values, 2: binary nulls }
struct TI32Column { 1: list<i32> values, 2: binary nulls }
struct TI64Column { 1: list<i64> values, 2: binary nulls }
struct TDoubleColumn { 1: list<double> values, 2: binary nulls }
struct TStringColumn { 1: list<binary> values, 2: binary nulls }
union TColumn {
  1: TBoolColumn boolVal, 2: TByteColumn byteVal, 3: TI16Column i16Val, 4: TI32Column i32Val, 5: TI64Column i64Val,
  6: TDoubleColumn doubleVal, 7: TStringColumn stringVal, 8: TStringColumn binaryVal
}
struct TRow {}
struct TSparkArrowBatch { 1: binary batch, 2: i64 rowCount }
struct TRowSet {
  1: i64 startRowOffset, 2: list<TRow> rows, 3: optional list<TColumn> columns, 5: optional i32 columnCount,
  1281: optional list<TSparkArrowBatch> arrowBatches
}

// Sessions

struct TOpenSessionReq {
  1: i32 client_protocol, 4: map<string, string> configuration, 1282: i64 client_protocol_i64, 1284: TNamespace initialNamespace
}
struct TOpenSessionResp {
  1: TStatus status, 2: i32 serverProtocolVersion, 3: optional TSessionHandle sessionHandle,
  1284: optional TNamespace initialNamespace, 1285: bool canUseMultipleCatalogs
}
struct TSessionReq { 1: TSessionHandle sessionHandle }
struct TStatusResp { 1: TStatus status }
struct TGetInfoReq { 1: TSessionHandle sessionHandle, 2: TGetInfoType infoType }
struct TGetInfoValue { 1: string stringValue }
struct TGetInfoResp { 1: TStatus status, 2: TGetInfoValue infoValue }

// Operations that have begun

struct TOperationReq { 1: TOperationHandle operationHandle }
struct TGetOperationStatusResp {
  1: TStatus status, 2: optional TOperationState operationState, 3: optional string sqlState, 5: optional string errorMessage,
  9: optional bool hasResultSet, 11: optional i64 numModifiedRows, 1281: optional string displayMessage
}
struct TGetResultSetMetadataResp {
  1: TStatus status, 2: optional TTableSchema schema, 1281: TSparkRowSetType resultFormat, 1282: bool lz4Compressed,
  1283: optional binary arrowSchema, 1287: bool isStagingOperation
}
struct TFetchResultsReq {
  1: TOperationHandle operationHandle, 2: TFetchOrientation orientation, 3: i64 maxRows, 4: i16 fetchType, 1281: i64 maxBytes,
  1282: i64 startRowOffset, 1283: bool includeResultSetMetadata
}
struct TFetchResultsResp {
  1: TStatus status, 2: bool hasMoreRows, 3: optional TRowSet results, 1281: optional TGetResultSetMetadataResp resultSetMetadata
}

// Beginning an operation

struct TSparkGetDirectResults { 1: i64 maxRows, 2: i64 maxBytes }
struct TSparkDirectResults {
  1: TGetOperationStatusResp operationStatus, 2: optional TGetResultSetMetadataResp resultSetMetadata,
  3: optional TFetchResultsResp resultSet, 4: optional TStatusResp closeOperation
}
struct TOperationResp { 1: TStatus status, 2: optional TOperationHandle operationHandle, 1281: optional TSparkDirectResults directResults }

struct TSparkArrowTypes {
  1: bool timestampAsArrow, 2: bool decimalAsArrow, 3: bool complexTypesAsArrow, 4: bool intervalTypesAsArrow, 5: bool nullTypeAsArrow
}
struct TSparkParameterValue { 1: string stringValue, 2: double doubleValue, 3: bool booleanValue }
struct TSparkParameterValueArg { 1: string type, 2: string value, 3: list<TSparkParameterValueArg> arguments }
struct TSparkParameter {
  1: i32 ordinal, 2: string name, 3: string type, 4: TSparkParameterValue value, 5: list<TSparkParameterValueArg> arguments
}
struct TExecuteStatementReq {
  1: TSessionHandle sessionHandle, 2: string statement, 3: map<string, string> confOverlay, 4: bool runAsync, 5: i64 queryTimeout,
  1281: TSparkGetDirectResults getDirectResults, 1282: bool canReadArrowResult, 1284: bool canDecompressLZ4Result,
  1286: TSparkArrowTypes useArrowNativeTypes, 1287: i64 resultRowLimit, 1288: list<TSparkParameter> parameters
}
// The calls that browse the catalog have the same fields, as far as each goes.
struct TBrowseReq {
  1: TSessionHandle sessionHandle, 2: string catalogName, 3: string schemaName, 4: string objectName, 5: string columnName,
  1281: TSparkGetDirectResults getDirectResults, 1282: bool runAsync
}
struct TGetTablesReq {
  1: TSessionHandle sessionHandle, 2: string catalogName, 3: string schemaName, 4: string objectName, 5: list<string> tableTypes,
  1281: TSparkGetDirectResults getDirectResults, 1282: bool runAsync
}
struct TGetCrossReferenceReq {
  1: TSessionHandle sessionHandle, 2: string parentCatalogName, 3: string parentSchemaName, 4: string parentTableName,
  5: string foreignCatalogName, 6: string foreignSchemaName, 7: string foreignTableName,
  1281: TSparkGetDirectResults getDirectResults, 1282: bool runAsync
}

service TCLIService {
  TOpenSessionResp OpenSession(1: TOpenSessionReq req)
  TStatusResp CloseSession(1: TSessionReq req)
  TGetInfoResp GetInfo(1: TGetInfoReq req)
  TOperationResp ExecuteStatement(1: TExecuteStatementReq req)
  TOperationResp GetTypeInfo(1: TBrowseReq req)
  TOperationResp GetCatalogs(1: TBrowseReq req)
  TOperationResp GetSchemas(1: TBrowseReq req)
  TOperationResp GetTables(1: TGetTablesReq req)
  TOperationResp GetTableTypes(1: TBrowseReq req)
  TOperationResp GetColumns(1: TBrowseReq req)
  TOperationResp GetFunctions(1: TBrowseReq req)
  TOperationResp GetPrimaryKeys(1: TBrowseReq req)
  TOperationResp GetCrossReference(1: TGetCrossReferenceReq req)
  TGetOperationStatusResp GetOperationStatus(1: TOperationReq req)
  TStatusResp CancelOperation(1: TOperationReq req)
  TStatusResp CloseOperation(1: TOperationReq req)
  TGetResultSetMetadataResp GetResultSetMetadata(1: TOperationReq req)
  TFetchResultsResp FetchResults(1: TFetchResultsReq req)
}

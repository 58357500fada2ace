import java.math.BigDecimal;
import java.sql.*;
import java.util.*;

/** Uses the JDBC driver as an application would, and prints each thing that it saw as a name, a tab and a value. */
class Drive {
  static void show(String name, Object value) {
    System.out.println(name + "\t" + value);
  }

  static List<List<String>> rows(ResultSet result, String... columns) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    while (result.next()) {
      List<String> row = new ArrayList<>();
      for (String column : columns) row.add(result.getString(column));
      rows.add(row);
    }
    result.close();
    return rows;
  }

  static void showTypes(Statement statement, String query) throws SQLException {
    ResultSet result = statement.executeQuery(query);
    ResultSetMetaData columns = result.getMetaData();
    result.next();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      Object value = result.getObject(i);
      String text = value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value);
      show("type " + columns.getColumnName(i), text);
    }
  }

  static void showParameters(Connection connection) throws SQLException {
    PreparedStatement prepared = connection.prepareStatement("SELECT ? a, ? b, ? c, ? d, ? e, ? f");
    prepared.setString(1, "it's ?");
    prepared.setLong(2, 1L << 40);
    prepared.setBigDecimal(3, new BigDecimal("12.50"));
    prepared.setDate(4, java.sql.Date.valueOf("2024-02-29"));
    prepared.setNull(5, Types.INTEGER);
    prepared.setShort(6, (short) 7);
    show("parameters", rows(prepared.executeQuery(), "a", "b", "c", "d", "e", "f"));

    connection.createStatement().execute("CREATE OR REPLACE TABLE workspace.default.t (n INT)");
    prepared = connection.prepareStatement("INSERT INTO workspace.default.t VALUES (?)");
    for (int n = 0; n < 3; n++) {
      prepared.setInt(1, n);
      prepared.addBatch();
    }
    show("batch", Arrays.toString(prepared.executeBatch()));
    show("updated", connection.createStatement().executeUpdate("UPDATE workspace.default.t SET n = 9 WHERE n > 0"));
  }

  static void showFailures(Connection connection, String endless) throws SQLException {
    try {
      connection.createStatement().executeQuery("SELECT * FROM absent");
    } catch (SQLException error) {
      show("state", error.getSQLState());
    }
    Statement slow = connection.createStatement();
    slow.setQueryTimeout(2);
    try {
      slow.executeQuery(endless);
    } catch (SQLException error) {
      show("timeout", error instanceof SQLTimeoutException || error.getMessage().contains("timed out"));
    }
    try {
      connection.setAutoCommit(false);
    } catch (SQLException error) {
      show("transaction", "refused");
    }
    show("afterwards", rows(connection.createStatement().executeQuery("SELECT 1 one"), "one"));
  }

  static void showCatalog(DatabaseMetaData catalog) throws SQLException {
    show("catalogs", rows(catalog.getCatalogs(), "TABLE_CAT"));
    show("schemas", rows(catalog.getSchemas(null, "sa%"), "TABLE_CATALOG", "TABLE_SCHEM"));
    show("tables", rows(catalog.getTables("shop", "sales", "order\\_%", null), "TABLE_SCHEM", "TABLE_NAME", "TABLE_TYPE"));
    show("views", rows(catalog.getTables("shop", "sales", "%", new String[] {"VIEW"}), "TABLE_NAME"));
    show("columns", rows(catalog.getColumns("shop", "sales", "markets", "%"),
        "COLUMN_NAME", "DATA_TYPE", "TYPE_NAME", "ORDINAL_POSITION", "IS_NULLABLE"));
    show("keys", rows(catalog.getPrimaryKeys("shop", "sales", "markets"), "COLUMN_NAME", "KEY_SEQ"));
    show("references", rows(catalog.getImportedKeys("shop", "sales", "order_lines"),
        "FKCOLUMN_NAME", "PKTABLE_NAME", "PKCOLUMN_NAME"));
    show("functions", rows(catalog.getFunctions("shop", "sales", "doubled"), "FUNCTION_NAME"));
  }

  /** Takes the URL, and queries of every type, of many rows and with no end. */
  public static void main(String[] given) throws SQLException {
    try (Connection connection = DriverManager.getConnection(given[0])) {
      Statement statement = connection.createStatement();
      show("schema", connection.getCatalog() + "." + connection.getSchema());
      showTypes(statement, given[1]);
      showParameters(connection);
      long count = 0;
      for (ResultSet many = statement.executeQuery(given[2]); many.next() && many.getLong(1) == count; ) count++;
      show("many", count);
      showFailures(connection, given[3]);
      showCatalog(connection.getMetaData());
    }
  }
}

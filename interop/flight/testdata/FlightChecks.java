import java.math.BigDecimal;
import java.sql.*;
import java.util.*;

/** Uses Arrow's JDBC driver against a gateway's gRPC port, as root. */
public class FlightChecks {
  interface Check {
    void run() throws Exception;
  }

  static String url;
  static Connection connection;
  static Statement statement;

  public static void main(String[] args) throws Exception {
    // The driver's threads would keep a failed run alive.
    Thread.currentThread().setUncaughtExceptionHandler((thread, fault) -> { fault.printStackTrace(); System.exit(1); });
    TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
    url = "jdbc:arrow-flight-sql://" + args[0] + "/?useEncryption=false";
    List<Check> checks =
        List.of(
            FlightChecks::types, FlightChecks::updates, FlightChecks::parameters, FlightChecks::metadata,
            FlightChecks::sessionState, FlightChecks::errors, FlightChecks::cancel);
    try (Connection opened = DriverManager.getConnection(url + "&spark.sql.session.timeZone=UTC", "root", args[1])) {
      connection = opened;
      for (Check check : checks) {
        statement = connection.createStatement();
        check.run();
        statement.close();
      }
    }
    fails("wrong user name or password", () -> DriverManager.getConnection(url, "root", "a guess"));
    System.out.println("Ran " + checks.size() + " tests");
    System.exit(0);
  }

  static void equal(Object got, Object want) {
    if (!String.valueOf(got).equals(String.valueOf(want))) throw new AssertionError("got " + got + ", want " + want);
  }

  static void fails(String words, Check check) {
    try {
      check.run();
    } catch (Exception e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (String.valueOf(cause.getMessage()).contains(words)) return;
      }
      throw new AssertionError("want " + words, e);
    }
    throw new AssertionError("no error; want " + words);
  }

  static List<List<Object>> rows(ResultSet result, String... columns) throws SQLException {
    List<List<Object>> rows = new ArrayList<>();
    while (result.next()) {
      List<Object> row = new ArrayList<>();
      for (String column : columns) row.add(result.getString(column));
      for (int i = 1; columns.length == 0 && i <= result.getMetaData().getColumnCount(); i++) row.add(result.getString(i));
      rows.add(row);
    }
    result.close();
    return rows;
  }

  static List<List<Object>> query(String sql) throws SQLException {
    return rows(statement.executeQuery(sql));
  }

  static void types() throws Exception {
    equal(
        query("SELECT true, 1Y, 2S, 3, 4L, 1.50, 0.5F, 1e300, 'text', NULL, DATE'2024-01-02', TIMESTAMP'2024-01-02 03:04:05.12', "
            + "TIMESTAMP_NTZ'2024-01-02 03:04:05', INTERVAL '1' HOUR, named_struct('a', 1)"),
        "[[true, 1, 2, 3, 4, 1.50, 0.5, 1.0E300, text, null, 2024-01-02, 2024-01-02 03:04:05.12, 2024-01-02 03:04:05.0, PT1H, {\"a\":1}]]");
    ResultSetMetaData described = statement.executeQuery("SELECT 1.50 AS price").getMetaData();
    equal(List.of(described.getColumnLabel(1), described.getColumnType(1), described.getPrecision(1), described.getScale(1)), "[price, 3, 3, 2]");
    equal(query("SELECT id FROM range(100000)").size(), 100000);
  }

  /** The driver has several ways to run a write, and must not run one twice. */
  static void updates() throws Exception {
    statement.executeUpdate("CREATE TABLE items (id INT, name STRING, price DECIMAL(10,2), day DATE)");
    equal(statement.executeUpdate("INSERT INTO items (id) VALUES (1), (2)"), 2);
    equal(statement.execute("INSERT INTO items (id) VALUES (3)"), false);
    String merge = "MERGE INTO items USING (SELECT 4 AS n) ON false WHEN NOT MATCHED THEN INSERT (id) VALUES (n)";
    equal(statement.executeUpdate(merge), Statement.SUCCESS_NO_INFO);
    statement.execute(merge);
    try (PreparedStatement prepared = connection.prepareStatement("INSERT INTO items (id) VALUES (5)")) {
      prepared.execute();
      prepared.executeUpdate();
    }
    equal(query("SELECT id FROM items ORDER BY id"), "[[1], [2], [3], [4], [4], [5], [5]]");
    equal(statement.executeUpdate("UPDATE items SET name = 'x' WHERE id > 3"), 4);
    equal(statement.executeUpdate("DELETE FROM items"), 7);
  }

  static void parameters() throws Exception {
    try (PreparedStatement insert = connection.prepareStatement("INSERT INTO items VALUES (?, ?, ?, ?)")) {
      for (int id = 1; id <= 3; id++) {
        insert.setInt(1, id);
        insert.setString(2, id == 3 ? null : "it's \\" + id);
        insert.setBigDecimal(3, new BigDecimal(id + ".25"));
        insert.setDate(4, java.sql.Date.valueOf("2024-01-0" + id));
        insert.addBatch();
      }
      insert.executeBatch();
    }
    try (PreparedStatement update = connection.prepareStatement("UPDATE items SET price = ? WHERE id = ?")) {
      update.setBigDecimal(1, new BigDecimal("9.99"));
      update.setInt(2, 3);
      equal(update.executeUpdate(), 1);
    }
    try (PreparedStatement select = connection.prepareStatement("SELECT * FROM items WHERE id IN (?, ?) AND day >= ? ORDER BY id LIMIT ?")) {
      equal(select.getMetaData().getColumnCount(), 4);
      select.setInt(1, 1);
      select.setInt(2, 3);
      select.setDate(3, java.sql.Date.valueOf("2024-01-01"));
      select.setInt(4, 5);
      equal(rows(select.executeQuery()), "[[1, it's \\1, 1.25, 2024-01-01], [3, null, 9.99, 2024-01-03]]");
      select.setInt(4, 1);
      equal(rows(select.executeQuery(), "id"), "[[1]]");
    }
  }

  static void metadata() throws Exception {
    DatabaseMetaData about = connection.getMetaData();
    equal(List.of(about.getDatabaseProductName(), about.getIdentifierQuoteString(), about.supportsTransactions()), "[Inari, `, false]");
    equal(rows(about.getCatalogs()), "[[spark_catalog]]");
    equal(rows(about.getSchemas(), "TABLE_SCHEM"), "[[default]]");
    equal(rows(about.getTables(null, "def%", "it_ms", null), "TABLE_NAME", "TABLE_TYPE"), "[[items, TABLE]]");
    equal(rows(about.getColumns(null, null, "items", "pr%"), "COLUMN_NAME", "DATA_TYPE", "COLUMN_SIZE", "DECIMAL_DIGITS"), "[[price, 3, 10, 2]]");
    equal(rows(about.getPrimaryKeys(null, null, "items")), "[]");
    // Tools ask for all of these as they connect.
    List<String> failed = new ArrayList<>();
    for (java.lang.reflect.Method method : DatabaseMetaData.class.getMethods()) {
      try {
        if (method.getParameterCount() == 0 && method.getReturnType() != ResultSet.class) method.invoke(about);
      } catch (java.lang.reflect.InvocationTargetException e) {
        if (!(e.getCause() instanceof UnsupportedOperationException)) failed.add(method.getName());
      }
    }
    equal(failed, "[]");
  }

  static void sessionState() throws Exception {
    statement.execute("SET greeting = hello");
    statement.execute("CREATE TEMPORARY VIEW mine AS SELECT '${greeting}', current_user()");
    equal(query("SELECT * FROM mine"), "[[hello, root]]");
    equal(query("SHOW VIEWS"), "[[, mine, true]]");
  }

  static void errors() throws Exception {
    fails("TABLE_OR_VIEW_NOT_FOUND", () -> query("SELECT * FROM nowhere"));
    fails("DIVIDE_BY_ZERO", () -> query("SELECT 1 / (id - 2000000) FROM range(3000000)"));
  }

  static void cancel() throws Exception {
    ResultSet endless = statement.executeQuery("SELECT id FROM range(10000000000000)");
    endless.next();
    statement.cancel();
    fails("ancel", () -> { while (endless.next()); });
  }
}

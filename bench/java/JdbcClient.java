import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.*;

/**
 * Runs commands through Hive's JDBC driver. Each line of input is "connect URL", "close ",
 * "query SQL" or "crowd CLIENTS MILLISECONDS SQL", and gets a line of output: "ok SECONDS ROWS CHECKSUM" or "failed CAUSE".
 */
public final class JdbcClient {
  private Connection connection;
  private String url;
  private long rows;
  private long checksum;

  public static void main(String[] args) throws Exception {
    Class.forName("org.apache.hive.jdbc.HiveDriver");
    JdbcClient client = new JdbcClient();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      String[] words = line.split(" ", 2);
      try {
        System.out.println(client.run(words[0], words[1]));
      } catch (SQLException e) {
        System.out.println("failed " + e.toString().replace('\n', ' '));
      }
    }
  }

  private String run(String command, String argument) throws SQLException {
    rows = checksum = 0;
    long start = System.nanoTime();
    switch (command) {
      case "connect" -> connection = DriverManager.getConnection(url = argument);
      case "close" -> connection.close();
      case "query" -> query(argument);
      case "crowd" -> {
        return crowd(argument.split(" ", 3));
      }
      default -> throw new IllegalArgumentException(command);
    }
    return "ok " + (System.nanoTime() - start) / 1e9 + " " + rows + " " + checksum;
  }

  /** Has many connections repeat a query. Its rows are the statements run, and its checksum is what each gave. */
  private String crowd(String[] words) throws SQLException {
    query(words[2]);
    List<JdbcClient> clients = new ArrayList<>();
    while (clients.size() < Integer.parseInt(words[0])) {
      clients.add(new JdbcClient());
      clients.get(clients.size() - 1).run("connect", url);
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    long start = System.nanoTime(), end = start + 1_000_000 * Long.parseLong(words[1]), statements = 0;
    try {
      for (Future<Long> ran : threads.invokeAll(clients.stream().map(c -> c.repeat(words[2], checksum, end)).toList())) {
        statements += ran.get();
      }
      return "ok " + (System.nanoTime() - start) / 1e9 + " " + statements + " " + checksum;
    } catch (InterruptedException | ExecutionException e) {
      throw new SQLException(e);
    } finally {
      threads.shutdown();
      for (JdbcClient c : clients) c.connection.close();
    }
  }

  private Callable<Long> repeat(String sql, long want, long end) {
    return () -> {
      long statements = 0;
      for (; System.nanoTime() < end; statements++) {
        run("query", sql);
        if (checksum != want) throw new SQLException("a wrong answer to " + sql);
      }
      return statements;
    };
  }

  /** Reads every value. The checksum does not depend on the order of rows. */
  private void query(String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      int columns = result.getMetaData().getColumnCount();
      for (; result.next(); rows++) {
        long hash = 0;
        for (int i = 1; i <= columns; i++) {
          hash = 31 * hash + String.valueOf(result.getString(i)).hashCode();
        }
        checksum += hash * hash;
      }
    }
  }
}

"""Uses the ADBC driver against the gateway at GRPC, and looks at it through the REST API at HTTP."""

import datetime as dt
import os
import threading
import time
import unittest
from decimal import Decimal
from zoneinfo import ZoneInfo

import adbc_driver_flightsql.dbapi as adbc
import pyarrow as pa
import requests

ENDLESS = "SELECT sum(id % 7) FROM range(10000000000000)"
HEADER = "adbc.flight.sql.rpc.call_header."


def connect(user="root", password=None, **headers):
    options = {"username": user, "password": password or os.environ[user.upper() + "_PASSWORD"]}
    options |= {HEADER + name: value for name, value in headers.items()}
    return adbc.connect("grpc://" + os.environ["GRPC"], db_kwargs=options, autocommit=True)


def rest(path, **options):
    method = requests.post if options else requests.get
    return method(f"http://{os.environ['HTTP']}/api/v1/{path}", auth=("root", os.environ["ROOT_PASSWORD"]), **options)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


class Checks(unittest.TestCase):
    def setUp(self):
        self.connection = self.enterContext(connect())
        self.cursor = self.enterContext(self.connection.cursor())

    def rows(self, sql, parameters=None):
        self.cursor.execute(sql, parameters)
        return self.cursor.fetchall()

    def test_types(self):
        self.rows("SET TIME ZONE 'Asia/Tokyo'")
        sql = """SELECT true b, 1Y y, 2S s, 3 i, 4L l, 1.50 d, 0.5F f, 1e300 g, 'é' t, X'00ff' x, NULL n,
            DATE'2024-01-02' day, TIMESTAMP'2024-01-02 03:04:05.12' at, TIMESTAMP_NTZ'2024-01-02 03:04:05' wall,
            INTERVAL '1-2' YEAR TO MONTH ym, INTERVAL '1' DAY dt, array(1, NULL) a, map('k', array(1.5)) m,
            named_struct('a b', 1, 'span', INTERVAL '1' HOUR, 'nothing', NULL) st, 1 i"""
        self.cursor.execute(sql)
        table = self.cursor.fetch_arrow_table()
        table.validate(full=True)
        self.assertEqual(
            [str(t) for t in table.schema.types],
            ["bool", "int8", "int16", "int32", "int64", "decimal128(3, 2)", "float", "double", "string", "binary"]
            + ["null", "date32[day]", "timestamp[us, tz=Asia/Tokyo]", "timestamp[us]", "month_day_nano_interval"]
            + ["duration[us]", "list<item: int32>", "map<string, list<item: decimal128(2, 1)>>"]
            + ["struct<a b: int32, span: duration[us], nothing: null>", "int32"],
        )
        self.assertEqual(
            [column[0].as_py() for column in table.columns],
            [True, 1, 2, 3, 4, Decimal("1.50"), 0.5, 1e300, "é", b"\0\xff", None, dt.date(2024, 1, 2)]
            + [dt.datetime(2024, 1, 2, 3, 4, 5, 120000, ZoneInfo("Asia/Tokyo"))]
            + [dt.datetime.fromisoformat("2024-01-02 03:04:05"), (14, 0, 0), dt.timedelta(days=1), [1, None]]
            + [[("k", [Decimal("1.5")])], {"a b": 1, "span": dt.timedelta(hours=1), "nothing": None}, 1],
        )
        self.assertEqual(self.cursor.adbc_execute_schema(sql), table.schema)
        zone = {"spark.sql.session.timeZone": "Asia/Tokyo"}
        over_http = rest("sql", json={"statement": sql, "format": "arrow", "configs": zone})
        self.assertEqual(pa.ipc.open_stream(over_http.content).read_all(), table)

    def test_many_batches(self):
        self.cursor.execute("SELECT id, repeat('x', 100) FROM range(300000) ORDER BY id")
        self.assertEqual(self.cursor.fetch_arrow_table()["id"].to_pylist(), list(range(300000)))

    def test_parameters_come_back_as_they_went(self):
        for value in [
            *(None, True, -(2**63), 2**63 - 1, 0.1, float("-inf"), 1e-320, Decimal("-0.010"), b"\0'", [1, None]),
            *("'; DROP TABLE t; -- \\", "${env:HOME} ? :a \n\0 é", {"it's": [0.5]}, dt.timedelta(-1, 0, 1)),
            *(dt.date(1500, 1, 2), dt.datetime.fromisoformat("2024-03-31 02:30:00.000001")),
            dt.datetime(2024, 1, 2, tzinfo=ZoneInfo("America/Lima")),
        ]:
            with self.subTest(value):
                self.assertEqual(self.rows("SELECT ? -- ?", (value,)), [(value,)])

    def test_parameters_in_their_places(self):
        self.assertEqual(self.rows("SELECT 1-?, '?' FROM range(9) WHERE id > ? LIMIT ?", (-1, 3, 2)), [(2, "?")] * 2)
        self.assertEqual(self.rows("SELECT :b - :a", pa.record_batch({"a": [1], "b": [10]})), [(9,)])
        self.assertEqual(self.rows("SELECT shiftleft(?, 40)", (1,)), [(1 << 40,)])
        self.assertEqual(self.rows("SELECT date_format(DATE'2024-01-02', ?)", ("yyyy",)), [("2024",)])
        with self.assertRaisesRegex(adbc.Error, "has 1 parameters, but was given 2"):
            self.rows("SELECT ?", (1, 2))
        with self.assertRaisesRegex(adbc.Error, "finer than Spark's microseconds"):
            self.rows("SELECT ?", pa.record_batch([pa.array([1], pa.timestamp("ns"))], ["p"]))

    def test_updates(self):
        self.rows("CREATE TABLE people (id INT NOT NULL, name STRING)")
        self.cursor.executemany("INSERT INTO people VALUES (?, ?)", [(i, f"n'{i}") for i in range(1000)])
        self.assertEqual(self.cursor.rowcount, 1000)
        self.assertEqual(self.rows("SELECT count(*) FROM default.people.snapshots"), [(1,)])
        with self.assertRaises(adbc.Error):
            self.cursor.executemany("INSERT INTO people VALUES (?, ?)", [(1000, "kept out"), (None, "by this")])
        self.cursor.executemany("UPDATE people SET name = ? WHERE id < ?", [("low", 10), ("lowest", 2)])
        self.assertEqual(self.cursor.rowcount, 12)
        self.cursor.executemany("DELETE FROM people WHERE id IN (SELECT id % ? FROM range(99))", [(1,)])
        self.assertEqual(self.cursor.rowcount, 1)
        self.assertEqual(self.rows("SELECT count(*), min(name), max(name) FROM people"), [(999, "low", "n'999")])
        with self.assertRaisesRegex(adbc.NotSupportedError, "Bind the rows to INSERT"):
            self.cursor.adbc_ingest("people", pa.table({"id": [1]}), mode="append")

    def test_metadata(self):
        self.rows("CREATE DATABASE shop")
        self.rows("CREATE TABLE shop.items (id BIGINT, price DECIMAL(10,2), tags ARRAY<STRING>)")
        self.rows("CREATE VIEW shop.cheap AS SELECT id FROM shop.items")
        (catalog,) = self.connection.adbc_get_objects(db_schema_filter="sh%").read_all().to_pylist()
        (database,) = catalog["catalog_db_schemas"]
        self.assertEqual((catalog["catalog_name"], database["db_schema_name"]), ("spark_catalog", "shop"))
        self.assertEqual(
            [(t["table_name"], t["table_type"], len(t["table_columns"])) for t in database["db_schema_tables"]],
            [("cheap", "VIEW", 1), ("items", "TABLE", 3)],
        )
        self.assertEqual(
            self.connection.adbc_get_table_schema("items", db_schema_filter="shop").types,
            [pa.int64(), pa.decimal128(10, 2), pa.list_(pa.string())],
        )
        self.assertEqual(self.connection.adbc_get_table_types(), ["TABLE", "VIEW"])
        self.assertEqual(self.connection.adbc_get_info()["vendor_name"], "Inari")

        self.connection.adbc_current_db_schema = "shop"
        self.assertEqual(self.connection.adbc_current_db_schema, "shop")
        self.assertEqual(self.rows("SELECT * FROM cheap"), [])
        with connect("ann") as ann, ann.cursor() as cursor:
            (seen,) = ann.adbc_get_objects(db_schema_filter="sh%").read_all().to_pylist()
            self.assertEqual(seen["catalog_db_schemas"], [])
            with self.assertRaisesRegex(adbc.Error, "NOT_FOUND"):
                cursor.execute("SELECT * FROM shop.items")

    def test_sessions(self):
        self.rows("CREATE TEMPORARY VIEW mine AS SELECT current_user()")
        self.assertEqual(self.rows("SELECT * FROM mine"), [("root",)])
        self.connection.adbc_connection.set_options(**{"adbc.flight.sql.session.option.odd`key": "${a}`; b"})
        self.assertEqual(self.rows("SET `odd``key`"), [("odd`key", "${a}`; b")])
        headers = {"spark.sql.session.timeZone": "+02:00", "settings": "myKey=a%26b"}
        with connect(**headers) as other, other.cursor() as cursor:
            cursor.execute("SELECT current_timezone(), '${myKey}'")
            self.assertEqual(cursor.fetchall(), [("+02:00", "a&b")])
            with self.assertRaisesRegex(adbc.Error, "TABLE_OR_VIEW_NOT_FOUND"):
                cursor.execute("SELECT * FROM mine")
        wait_for(lambda: [s["protocol"] for s in rest("admin/sessions").json()] == ["flight"])
        with self.assertRaisesRegex(adbc.Error, "lost its capitals"):
            connect(**{"spark.dynamicAllocation.enabled": "true"})
        with self.assertRaisesRegex(adbc.Error, "wrong user name or password"):
            connect("ann", "a guess")

    def test_errors(self):
        for sql, words in [
            ("SELEC 1", "PARSE_SYNTAX_ERROR"),
            ("SELECT 1 / (id - 2000000) FROM range(3000000)", "DIVIDE_BY_ZERO"),
        ]:
            with self.subTest(sql), self.assertRaisesRegex(Exception, words):
                self.rows(sql)

    def test_cancel(self):
        def running():
            return [o for o in rest("admin/operations?state=running").json() if o["statement"] == ENDLESS]

        def cancel():
            wait_for(running)
            self.cursor.adbc_cancel()

        threading.Thread(target=cancel).start()
        with self.assertRaisesRegex(Exception, "(?i)cancel"):
            self.rows(ENDLESS)
        wait_for(lambda: not running())
        self.assertEqual(self.rows("SELECT 1"), [(1,)])


if __name__ == "__main__":
    unittest.main()

"""Uses the consoles of two gateways: GUARDED has users, and OPEN is the demo."""

import csv
import http.server
import os
import re
import shutil
import threading
import unittest
from pathlib import Path

import requests
from playwright.sync_api import expect, sync_playwright

GUARDED, OPEN = ("http://" + os.environ[name] for name in ("GUARDED", "OPEN"))
MARKUP = os.environ["MARKUP"]
ENDLESS = "SELECT sum(id % 7) FROM range(10000000000000)"
PATIENCE = 60_000
REVENUE = """-- Revenue by nation in 1995
SELECT n_name AS nation, r_name AS region, count(*) AS orders,
       sum(o_totalprice) AS revenue, max(o_orderdate) AS latest
FROM orders
JOIN customer ON o_custkey = c_custkey
JOIN nation ON c_nationkey = n_nationkey
JOIN region ON n_regionkey = r_regionkey
WHERE year(o_orderdate) = 1995 AND o_orderpriority <> '5-LOW'
GROUP BY ALL
ORDER BY revenue DESC"""


def setUpModule():
    playwright = unittest.enterModuleContext(sync_playwright())
    expect.set_options(timeout=PATIENCE)
    # No name but these two resolves, so nothing that the browser does by itself leaves the machine.
    names = "--host-resolver-rules=MAP other.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    Visit.browser = playwright.chromium.launch(executable_path=shutil.which("chromium") or "chromium", args=[names])


class Visit(unittest.TestCase):
    def open(self, site, page="", user=None, **options):
        context = self.browser.new_context(viewport={"width": 1360, "height": 820}, **options)
        context.set_default_timeout(PATIENCE)
        self.addCleanup(context.close)
        self.page, faults = context.new_page(), []
        self.addCleanup(lambda: self.assertEqual(faults, []))
        self.page.on("pageerror", faults.append)
        self.page.on("dialog", faults.append)
        self.page.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
        self.page.on("request", lambda r: r.url.startswith(site) or faults.append(r.url))
        self.page.goto(f"{site}/#{page}")
        if user:
            self.sign_in(user, os.environ[user.upper() + "_PASSWORD"])
        return self.page

    def sign_in(self, user, password):
        self.page.get_by_label("User").fill(user)
        self.page.get_by_label("Password").fill(password)
        self.page.keyboard.press("Enter")

    def go(self, title):
        self.page.get_by_role("link", name=title, exact=True).click()
        expect(self.page.get_by_role("heading", level=1)).to_have_text(title)

    def run_sql(self, sql, state="finished"):
        self.page.locator(".editor").click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(sql)
        with self.page.expect_response(re.compile("/statement")):
            self.page.keyboard.press("Control+Enter")
        if state != "running":
            expect(self.page.get_by_role("button", name="Run")).to_be_enabled()
        expect(self.page.locator(".bar .badge")).to_have_text(state)

    def download(self, label):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=label).click()
        return Path(download.value.path()).read_text(encoding="utf-8")

    def confirm(self, row, label):
        self.page.get_by_role("row").filter(has_text=row).get_by_role("button", name=label).first.click()
        self.page.get_by_role("dialog").get_by_role("button", name=label).click()
        expect(self.page.get_by_role("dialog")).to_have_count(0)

    def shoot(self, name):
        if folder := os.environ["SCREENSHOTS"]:
            self.page.screenshot(path=f"{folder}/{name}.png")


class Demo(Visit):
    def test_editor(self):
        page = self.open(OPEN, "sql")
        expect(page.get_by_text("Nothing has run yet")).to_be_visible()
        page.locator("summary", has_text="orders").click()
        page.get_by_role("button", name="Query it").click()
        expect(page.locator(".ace_content")).to_contain_text("SELECT * FROM default.orders LIMIT 100")
        page.keyboard.type("o_totalp")
        page.keyboard.press("Control+Space")
        expect(page.locator(".ace_autocomplete")).to_contain_text("o_totalprice")
        page.keyboard.press("Enter")
        expect(page.locator(".editor")).to_contain_text("o_totalprice")

        self.run_sql(REVENUE)
        expect(page.locator(".grid tbody tr")).to_have_count(25)
        expect(page.locator(".bar").last).to_contain_text(re.compile("25 rows.* on DuckDB"))
        self.shoot("sql")

        self.run_sql("SET x = 9007199254740993; -- a ; here\nSELECT ${x} AS big, ';' AS s, NULL AS n;")
        expect(page.locator(".grid td")).to_have_text(["1", "9007199254740993", ";", "NULL"])
        self.run_sql("SELECT id FROM range(5000)")
        expect(page.get_by_text("First 1,000 rows")).to_be_visible()
        self.assertEqual(self.download("CSV").splitlines(), ['\ufeff"id"', *map(str, range(5000))])
        self.run_sql("/* /* nested */; SELEC; */ SELECT repeat('x', 10000) FROM range(2000)")
        self.assertEqual(len(self.download("CSV").splitlines()), 2001)

        self.run_sql("SELECT o_totalpric FROM orders", "failed")
        expect(page.get_by_role("alert")).to_contain_text("Did you mean")
        self.shoot("error")

    def test_progress_and_cancel(self):
        page = self.open(OPEN, "sql")
        self.run_sql(ENDLESS, "running")
        expect(page.get_by_role("progressbar")).to_be_visible()
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator(".bar .badge")).to_have_text("canceled")

    def test_text_box_where_the_library_is_missing(self):
        page = self.open(OPEN)
        page.route("**/ace/**", lambda route: route.fulfill(status=404))
        self.go("SQL editor")
        expect(page.locator("textarea.editor")).to_be_focused()
        self.run_sql("SELECT 42")
        expect(page.locator(".grid td").last).to_have_text("42")

    def test_keyboard_alone(self):
        page = self.open(OPEN)
        expect(page.get_by_role("heading", level=1)).to_have_text("Overview")
        for key in ["Tab", "Tab", "Tab", "Enter"]:
            page.keyboard.press(key)
        expect(page.locator(".ace_text-input")).to_be_focused()
        page.keyboard.type("SELECT 7")
        page.keyboard.press("Control+Enter")
        expect(page.locator(".grid td").last).to_have_text("7")
        for key in ["Escape", "Tab"]:
            page.keyboard.press(key)
        expect(page.get_by_role("button", name="CSV")).to_be_focused()

    def test_functions_and_ring(self):
        page = self.open(OPEN, "functions")
        page.get_by_role("row").filter(has_text="reach").get_by_role("button", name="Try").click()
        page.keyboard.type("no such link")
        page.get_by_role("button", name="Call").click()
        expect(page.get_by_role("status")).to_contain_text("0Answered in")
        self.shoot("functions")

        self.go("Ring")
        expect(page.locator(".arc")).to_have_count(16)
        page.get_by_label("Key").fill("reach")
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text("Owned by 127.0.0.1")
        expect(page.locator(".pointer")).to_be_visible()
        self.shoot("ring")

    def test_overview_follows_the_node(self):
        page = self.open(OPEN, color_scheme="dark")
        statements = page.locator(".tile", has_text="Statements").locator("b")
        expect(statements).to_have_text(re.compile(r"^\d\d?$"))
        for _ in range(100):
            requests.post(OPEN + "/api/v1/sql", json={"statement": "SELECT 1"}).raise_for_status()
        expect(statements).to_have_text(re.compile(r"^1\d\d$"))
        expect(page.locator(".chart .line").first).to_be_attached()
        self.shoot("overview")

        page.route("**/api/**", lambda route: route.abort())
        expect(page.get_by_role("alert")).to_contain_text("did not answer")
        page.unroute("**/api/**")
        expect(page.get_by_role("alert")).to_be_hidden()


class Guarded(Visit):
    def test_signing_in_and_out(self):
        page = self.open(GUARDED)
        self.sign_in("ann", "a guess")
        expect(page.get_by_role("alert")).to_contain_text("wrong user name or password")
        self.shoot("sign-in")
        self.sign_in("ann", os.environ["ANN_PASSWORD"])
        expect(page.locator("footer b")).to_have_text("ann")
        self.assertEqual(page.evaluate("document.cookie"), "")
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("button", name="Sign in")).to_be_visible()
        self.assertEqual(page.context.cookies(), [])

    def test_markup_stays_text(self):
        page = self.open(GUARDED, "sql", "root")

        def shows(text):
            expect(page.locator("main")).to_contain_text(text)
            expect(page.locator("main :is(img, script, i)").or_(page.locator("b", has_text="bold"))).to_have_count(0)

        page.locator("summary", has_text="odd").click()
        page.locator("summary", has_text=MARKUP).click()
        shows("<b>bold</b>")
        self.run_sql(f"SELECT * FROM odd.`{MARKUP}`")
        shows("<script>alert(2)</script>")
        rows = list(csv.reader(self.download("CSV").splitlines()))
        self.assertEqual(rows[1:], [["<script>alert(2)</script>", "1"], ["'=1+1", "-2"]])
        self.run_sql("CREATE ENDPOINT echo(s STRING) AS SELECT s")
        self.run_sql("SELECT raise_error('<i>' || 'thrown</i>')", "failed")
        shows("<i>thrown</i>")

        self.go("History")
        page.locator("summary", has_text="raise_error").click()
        shows("<i>thrown</i>")
        shows(MARKUP)
        self.shoot("history")
        self.go("Functions")
        page.get_by_label("Function").fill("echo")
        page.get_by_label("Argument").fill(MARKUP)
        page.get_by_role("button", name="Call").click()
        shows(MARKUP)

    def test_users_see_their_own_work_and_admins_stop_anyones(self):
        root = self.open(GUARDED, "sql", "root")
        self.run_sql("SELECT 'of root'")
        ann = self.open(GUARDED, "history", "ann")
        expect(ann.get_by_text("No statements yet")).to_be_visible()
        self.go("SQL editor")
        self.run_sql(ENDLESS, "running")
        self.go("Engines & sessions")
        expect(ann.get_by_text("USER/ann/default")).to_be_visible()
        expect(ann.locator("main")).not_to_contain_text("root")
        self.go("SQL editor")

        self.page = root
        self.go("History")
        expect(root.get_by_role("row").filter(has_text=ENDLESS)).to_contain_text(re.compile("ann.*running"))
        self.go("Engines & sessions")
        expect(root.get_by_text("USER/root/default")).to_be_visible()
        self.shoot("engines")
        self.confirm("USER/ann/default", "Stop")
        expect(ann.get_by_role("alert")).to_contain_text("the server stopped it")
        self.confirm(re.compile("^annrest"), "Close")

        self.page = ann
        self.run_sql("SELECT 1", "failed")
        expect(ann.get_by_role("alert")).to_contain_text("Your session has ended")
        self.run_sql("SELECT 1")


class Blank(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()

    def log_message(self, *_):
        pass


class OtherSites(Visit):
    def test_cannot_drive_a_gateway(self):
        site = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Blank))
        threading.Thread(target=site.serve_forever).start()
        self.addCleanup(site.shutdown)
        page = self.open(GUARDED, user="root").context.new_page()
        expect(self.page.locator("footer b")).to_contain_text("root")

        # The first is the gateways' own site, on another port: it is sent their cookie.
        for host in ["127.0.0.1", "other.test"]:
            page.goto(f"http://{host}:{site.server_port}/")
            for gateway in [OPEN, GUARDED]:
                body = '{"statement": "CREATE DATABASE planted"}'
                for path, options in [("/api/v1/sql", {"method": "POST", "body": body}), ("/drpc/reach/x", {})]:
                    with page.expect_response(gateway + path) as response:
                        options |= {"mode": "no-cors", "credentials": "include"}
                        page.evaluate("([url, o]) => { fetch(url, o).catch(() => {}) }", [gateway + path, options])
                    self.assertEqual(response.value.status, 403)

        # Over plain HTTP beyond localhost, the browser does not say which site asks.
        distant = GUARDED.replace("127.0.0.1", "other.test")
        with page.expect_response(distant + "/drpc/reach/x") as response:
            page.evaluate("url => { fetch(url, {mode: 'no-cors'}).catch(() => {}) }", distant + "/drpc/reach/x")
        self.assertEqual(response.value.status, 403)
        expect(self.open(distant, user="root").locator("footer b")).to_contain_text("root")

        # A site that has pointed its name at the gateway is the same origin as what it finds there.
        self.assertEqual(page.goto(OPEN.replace("127.0.0.1", "other.test")).status, 403)


if __name__ == "__main__":
    unittest.main()

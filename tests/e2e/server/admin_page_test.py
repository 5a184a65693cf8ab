#!/usr/bin/env python3
"""Uses the admin page of a real server in headless Chromium.

usage: admin_page_test.py BIN_FOLDER [TEST...]
With SCREENSHOTS set to a folder, it saves pictures there.
"""

import http.client
import http.server
import json
import os
import shutil
import signal
import sqlite3
import sys
import tempfile
import threading
import time
import unittest
from contextlib import ExitStack, closing
from pathlib import Path

from browser import Browser, Child, wait_for

SKIPPED = 77
TOKEN = "open+sesame&more"
HOSTILE_NAME = "<script>x=1</script><img>"
KICK, BAN = "#players tbody button:first-child", "#players tbody button:last-child"


def temporary_folder(stack):
    return Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))


def exchange(address, method, path, body, headers):
    with closing(http.client.HTTPConnection(address, timeout=60)) as connection:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.getheaders(), response.read()


class Proxy(http.server.BaseHTTPRequestHandler):
    """As nginx is by default: it takes its prefix off the path, and changes Host."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name: value for name, value in self.headers.items() if name != "Host"}
        if not self.path.startswith("/games/pileup"):
            return self.send_error(404)
        status, headers, body = exchange(
            self.server.target, self.command, self.path.replace("/games/pileup", "/"),
            body, headers)
        self.send_response_only(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class AdminPage(unittest.TestCase):
    programs = Path()

    @classmethod
    def setUpClass(cls):
        stack = cls.enterClassContext(ExitStack())
        cls.page = Browser(stack, temporary_folder(stack))

    def setUp(self):
        self.stack = self.enterContext(ExitStack())
        self.folder = temporary_folder(self.stack)
        (self.folder / "admin.token").write_text(TOKEN)
        self.admin = "127.0.0.1:0"
        self.page.set_size(1300, 2300)
        self.addCleanup(self.page.call, "/url", {"url": "about:blank"})

    def run_program(self, name, *arguments):
        log = self.folder / f"{time.monotonic_ns()}.log"
        return Child(self.stack, log, [str(self.programs / name), *arguments])

    def start(self, *arguments):
        """A second call restarts the server, on the same admin port."""
        if hasattr(self, "server"):
            self.server.process.terminate()
            self.server.process.wait()
        self.server = self.run_program(
            "pileup-server", *arguments, "--bind=127.0.0.1", "--port=0", f"--data={self.folder}",
            "--admin-port=" + self.admin.split(":")[1])
        self.admin = self.server.says(r"admin on (\S+)")
        self.address = self.server.says(r"listening on (\S+)")

    def open(self, *arguments):
        self.start(*arguments)
        link = self.run_program("pileup-server", "admin", f"--data={self.folder}", "page")
        self.page.call("/url", {"url": link.says(r"(http\S+)\n")})
        self.page.shows("#state", "running")

    def add_bots(self, name, count=1):
        bots = self.run_program("pileup-bots", f"--connect={self.address}", f"--count={count}",
                                "--duration=200", "--style=idle", f"--name={name}")
        self.page.shows("#players", f"{name}-{count}")
        return bots

    def api(self, route, **body):
        return json.loads(exchange(self.admin, "POST" if body else "GET", "/api/" + route,
                                   json.dumps(body), {"Authorization": f"Bearer {TOKEN}"})[2])

    def screenshot(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.save_screenshot(Path(folder) / f"{name}.png")

    def store_history(self):
        """300 each of bans, records and results. The first result has 250 standings."""
        self.start("playground")
        with closing(sqlite3.connect(self.folder / "pileup.db")) as database, database:
            for n in range(1, 301):
                database.execute("INSERT INTO bans VALUES (?, ?, 'ramming', 1, 0)",
                                 (f"{n:064x}", f"pest{n}"))
                database.execute("INSERT INTO best_laps VALUES (?, 'van', 'k', ?, 61.5, 1)",
                                 (f"track{n:03}", f"ace{n}"))
                database.execute("INSERT INTO rounds VALUES (?, 'Spa', 'race', 1, 600, 1)", (n,))
            database.executemany(
                "INSERT INTO standings VALUES (?, ?, 'k', ?, 'van', 0, 3, 0, 61.5, 200, 1, 0)",
                [(1, n, f"racer{n}") for n in range(1, 251)] + [(300, 1, "ann")])

    def test_a_tour_keeps_players_words_as_text(self):
        page = self.page
        self.open("--cars=8")
        bots = self.add_bots(HOSTILE_NAME, 3)
        page.has_drawn("#map", "f5a623")
        page.has_drawn("#map", "566173")
        wait_for("traffic", lambda: not page.text("#traffic-now").startswith("0 "))
        page.shows("#physics", "of their budget")
        page.click(BAN)
        page.shows("#ask", HOSTILE_NAME)
        page.enter("#ask [name=reason]", "<b>ramming</b>\n")
        page.shows("#bans", "<b>ramming</b>")
        page.shows("#player-count", "2 of")
        self.assertTrue(page.evaluate(
            "!window.x && !document.querySelector('body :is(script, img, b)')"))
        self.screenshot("wide")

        page.click(KICK + ":enabled")
        page.click("#confirm")
        page.shows("#player-count", "1 of")
        page.enter("#announce input", "last lap\n")
        self.server.says("announced: last lap")
        page.click("#reload")
        page.shows("#notice", "reloaded")
        page.enter("#level input", "arena\n")
        page.shows("#summary", "derby")
        page.click("#drain")
        page.click("#confirm")
        page.shows("#state", "draining")
        bots.process.terminate()
        self.server.says("stopped")
        page.shows("#state", "no answer")

    def test_a_kick_left_open_over_a_restart_hits_nobody_else(self):
        self.open("playground")
        self.add_bots("ann")
        first = self.api("players")["players"][0]["id"]
        self.page.click(KICK)
        self.start("playground")
        self.add_bots("bob")
        self.page.click("#confirm")
        self.page.shows("#objection", "no player here")
        self.assertEqual([player["id"] for player in self.api("players")["players"]], [first])

    def test_a_double_click_lifts_one_ban_and_rows_stay_under_the_pointer(self):
        self.open("playground")
        for last in (1, 2, 3):
            self.api("ban", target=f"192.0.2.{last}")
        self.page.shows("#bans", "192.0.2.3")
        place = "document.querySelector('#bans tbody').lastChild.getBoundingClientRect().top"
        self.page.point_at("#bans tbody button")
        before = self.page.evaluate(place)
        self.page.point_at("#bans tbody button", clicks=2)
        wait_for("the row to be struck", lambda: self.page.evaluate(
            "!!document.querySelector('#bans .gone')"))
        self.add_bots("ann", 3)
        self.assertEqual(self.page.evaluate(place), before)
        self.assertEqual([ban["target"] for ban in self.api("bans")["bans"]],
                         ["192.0.2.2", "192.0.2.3"])
        self.page.point_at("h1")
        wait_for("the row to go", lambda: "192.0.2.1" not in self.page.text("#bans"))

    def test_a_player_who_dropped_or_left_says_so_and_can_be_banned(self):
        self.open("playground")
        ann, bob = self.add_bots("ann"), self.add_bots("bob")
        bob.process.kill()
        ann.process.terminate()
        self.page.shows("#players", "left")
        self.page.enter("#players-card input", "ann")
        self.page.click(BAN)
        self.page.click("#confirm")
        self.page.shows("#bans", "ann-1")
        self.page.replace("#players-card input", "bob")
        self.page.shows("#players", "dropped")
        self.assertNotIn(" ms", self.page.text("#players tbody"))

    def test_a_wide_or_shorter_ban_asks_first_and_counts_right(self):
        page = self.page
        self.open("playground")
        self.add_bots("ann", 3)
        page.click(BAN)
        page.click("#ask [value=address]")
        page.point_at("#confirm", clicks=2)
        page.shows("#objection", "puts out 3 players")
        self.assertEqual(self.api("bans")["bans"], [])
        page.click("#confirm")
        page.shows("#notice", "3 put out")

        expires = self.api("bans")["bans"][0]["expires"]
        page.click("#add-ban")
        page.click("#ask [value='600']")
        page.enter("#ask [name=target]", "127.0.0.1\n")
        page.shows("#objection", "shortens")
        page.click("#cancel")
        self.assertEqual(self.api("bans")["bans"][0]["expires"], expires)

    def test_the_map_and_the_mode_follow_a_restart(self):
        page = self.page
        self.open("playground")
        wait_for("a map", lambda: page.evaluate("document.querySelector('#map').width > 300"))
        self.start("circuit", "--mode=race", "--cars=1")
        page.has_drawn("#map", "566173")  # Only a route has this colour.
        wait_for("the mode", lambda: page.value("#mode select") == "race")
        page.click("#mode [value=derby]")
        page.point_at("#mode button", clicks=2)
        page.shows("#summary", "derby")
        self.assertEqual(self.server.log.read_text().count("the mode is now"), 1)
        self.assertEqual(page.value("#mode select"), "derby")

    def test_a_frozen_server_is_not_called_running(self):
        self.open("playground")
        self.server.process.send_signal(signal.SIGSTOP)
        try:
            self.page.shows("#state", "no answer")
        finally:
            self.server.process.send_signal(signal.SIGCONT)
        self.page.shows("#state", "running")

    def test_refused_input_is_kept_with_its_limit(self):
        page = self.page
        self.open("playground")
        page.enter("#announce input", "é" * 121 + "\n")
        page.shows("#notice", "at most 240 bytes, and this has 242")
        self.assertEqual(page.value("#announce input"), "é" * 121)
        page.enter("#level input", "nowhere\n")
        page.shows("#notice", "nowhere")
        self.assertEqual(page.value("#level input"), "nowhere")
        page.click("#add-ban")
        page.enter("#ask [name=target]", "192.0.2.1")
        page.enter("#ask [name=reason]", "x" * 161 + "\n")
        page.shows("#objection", "at most 160 bytes")
        self.assertEqual(page.value("#ask [name=reason]"), "x" * 161)

    def test_every_table_is_searched_past_its_rows_and_results_open_in_full(self):
        page = self.page
        self.store_history()
        self.open("playground")
        page.shows("#bans-card .shown", "200 of 300")
        for table, wanted in ("bans", "pest299"), ("records", "ace299"):
            self.assertNotIn(wanted, page.text(f"#{table}"))
            page.enter(f"#{table}-card input", wanted.upper())
            page.shows(f"#{table}", wanted)
        for wanted in ("racer250", "1"):
            page.replace("#results-card input", "nobody")
            wait_for("no results", lambda: page.text("#results tbody") == "")
            page.replace("#results-card input", wanted)
            page.shows("#results", "1. racer1")
        page.click("#results tbody button")
        page.shows("#round .shown", "200 of 250")
        self.screenshot("result")
        page.enter("#round input", "250")
        page.shows("#standings", "racer250")
        page.click("#round button")

        self.add_bots("ann", 3)
        last = self.api("players")["players"][-1]
        page.enter("#players-card input", str(last["id"]))
        self.assertEqual(page.text("#players tbody td:nth-child(2)"), last["name"])

    def test_it_fits_a_phone(self):
        page = self.page
        self.store_history()
        page.set_size(320, 3000)
        self.open("playground", "--name=" + "W" * 64)
        self.add_bots("ann", 2)
        page.shows("#results", "ann")
        sticking_out = """
            [...document.querySelectorAll('html, button, input, select, dialog')].filter(
                part => Math.max(part.getBoundingClientRect().right, part.scrollWidth) > 320
            ).length""".strip()
        self.assertEqual(page.evaluate(sticking_out), 0)
        self.screenshot("phone")
        page.set_size(320, 568)
        page.click(BAN)
        self.assertEqual(page.evaluate(sticking_out), 0)
        self.screenshot("phone-ban")
        page.click("#confirm")
        page.shows("#notice", "1 put out")

    def test_it_works_behind_a_proxy_under_a_path(self):
        self.start("playground")
        proxy = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy))
        proxy.target = self.admin
        threading.Thread(target=proxy.serve_forever).start()
        self.addCleanup(proxy.shutdown)
        self.page.call("/url", {"url": f"http://proxy.test:{proxy.server_port}/games/pileup"})
        wait_for("a slash", lambda: self.page.evaluate(
            "location.pathname.endsWith('/') && document.readyState == 'complete'"))
        self.page.enter("#sign-in input", TOKEN + "\n")
        self.page.shows("#state", "running")
        self.page.enter("#announce input", "through\n")
        self.server.says("announced: through")

    def test_a_token_is_judged_in_any_alphabet(self):
        (self.folder / "admin.token").write_text("сезам-откройся", encoding="utf-8")
        self.start("playground")
        self.page.call("/url", {"url": f"http://{self.admin}/"})
        for wrong in ("a-wrong-token", "пароль", "密码", "café"):
            self.page.replace("#sign-in input", wrong + "\n")
            self.page.shows("#notice", "not this server's token")
            self.page.click("#notice")
        self.page.replace("#sign-in input", "сезам-откройся\n")
        self.page.shows("#state", "running")


if __name__ == "__main__":
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        print("skipped: `scripts/setup browser` installs Chromium and its driver")
        sys.exit(1 if os.environ.get("CI") else SKIPPED)
    AdminPage.programs = Path(sys.argv.pop(1))
    unittest.main()

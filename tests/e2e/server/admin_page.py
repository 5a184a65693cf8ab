#!/usr/bin/env python3
"""Uses the admin page of a real server in headless Chromium.

usage: admin_page.py BIN_FOLDER [SCREENSHOT.png]
"""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

SKIPPED = 77
HOSTILE_NAME = "<script>x=1</script><img>"
QUIET_FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--window-size=1400,1400",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def wait_for(what: str, probe: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + 60
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.1)
    return found


class Child:
    """A process whose output is kept, and which ends with `stack`."""

    def __init__(self, stack: ExitStack, log: Path, command: list[str]) -> None:
        self.log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(command, stdout=output, stderr=output)
        stack.callback(self.process.wait)
        stack.callback(self.process.terminate)

    def says(self, pattern: str) -> str:
        return str(wait_for(pattern, lambda: re.findall(pattern, self.log.read_text()))[0])


class Browser:
    """The few WebDriver calls that the test needs."""

    def __init__(self, stack: ExitStack, folder: Path) -> None:
        driver = Child(stack, folder / "driver.log", ["chromedriver", "--port=0"])
        self.url = "http://127.0.0.1:" + driver.says(r"successfully on port (\d+)") + "/session"
        flags = QUIET_FLAGS + [f"--user-data-dir={folder / 'profile'}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        wanted = {"goog:chromeOptions": {"binary": shutil.which("chromium"), "args": flags}}
        self.url += "/" + self.call("", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]
        stack.callback(self.call, "", method="DELETE")

    def call(self, path: str, body: Any = None, method: str | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, method=method)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(request, timeout=120) as response:
            return json.load(response)["value"]

    def evaluate(self, expression: str) -> Any:
        return self.call("/execute/sync", {"script": f"return {expression}", "args": []})

    def element(self, selector: str) -> str:
        found = self.call("/element", {"using": "css selector", "value": selector})
        return "/element/" + str(next(iter(found.values())))

    def click(self, selector: str) -> None:
        self.call(self.element(selector) + "/click", {})

    def enter(self, selector: str, text: str) -> None:
        self.call(self.element(selector) + "/value", {"text": text})

    def shows(self, selector: str, text: str) -> None:
        path = self.element(selector) + "/text"
        wait_for(f"'{text}' in {selector}", lambda: text in self.call(path))

    def has_drawn(self, canvas: str, colour: str) -> None:
        pixel = int.from_bytes(bytes.fromhex(colour + "ff"), "little")
        wait_for(f"#{colour} on {canvas}", lambda: self.evaluate(
            f"(c => new Uint32Array(c.getContext('2d').getImageData(0, 0, c.width, c.height)"
            f".data.buffer).includes({pixel}))(document.querySelector('{canvas}'))"))


def use_page(stack: ExitStack, programs: Path, folder: Path, screenshot: str | None) -> None:
    server = Child(stack, folder / "server.log", [
        str(programs / "pileup-server"), "--bind=127.0.0.1", "--port=0", "--admin-port=0",
        "--cars=8", f"--data={folder}"])
    page = "http://" + server.says(r"admin on (\S+)") + "/"
    address = server.says(r"listening on (\S+)")
    browser = Browser(stack, folder)
    bots = Child(stack, folder / "bots.log", [
        str(programs / "pileup-bots"), f"--connect={address}", "--count=3", "--duration=200",
        f"--name={HOSTILE_NAME}"])

    browser.call("/url", {"url": page})
    browser.enter("#sign-in input", "a-wrong-token\n")
    browser.shows("#notice", "not this server's token")
    browser.enter("#sign-in input", (folder / "admin.token").read_text())
    browser.shows("#player-count", "3 of")
    browser.shows("#players", HOSTILE_NAME)
    browser.has_drawn("#map", "f5a623")
    browser.has_drawn("#map", "566173")
    wait_for("traffic", lambda: browser.evaluate(
        "parseFloat(document.querySelector('#traffic-now').textContent) > 0"))

    browser.click("#players tbody tr button:last-child")
    browser.shows("#ask", HOSTILE_NAME)
    browser.enter("#ask [name=reason]", "<b>ramming</b>\n")
    browser.shows("#bans", "<b>ramming</b>")
    browser.shows("#player-count", "2 of")
    assert browser.evaluate("!window.x && !document.querySelector('body :is(script, img, b)')")
    if screenshot:
        Path(screenshot).write_bytes(base64.b64decode(browser.call("/screenshot")))
    browser.click("#bans tbody button")
    browser.shows("#notice", "unbanned")

    browser.click("#players tbody tr button")
    browser.click("#confirm")
    browser.shows("#player-count", "1 of")
    browser.enter("#announce input", "last lap\n")
    server.says("announced: last lap")
    browser.enter("#level input", "nowhere\n")
    browser.shows("#notice", "nowhere")
    browser.enter("#level input", "arena\n")
    browser.shows("#summary", "derby")
    browser.click("#mode [value=sandbox]")
    browser.click("#mode button")
    browser.shows("#summary", "sandbox")

    browser.click("#drain")
    browser.click("#confirm")
    browser.shows("#state", "draining")
    bots.process.terminate()
    server.says("stopped")
    browser.shows("#state", "no answer")


def main() -> int:
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        print("skipped: `scripts/setup browser` installs Chromium and its driver")
        return 1 if os.environ.get("CI") else SKIPPED
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        use_page(stack, Path(sys.argv[1]), folder, sys.argv[2] if len(sys.argv) > 2 else None)
    return 0


if __name__ == "__main__":
    sys.exit(main())

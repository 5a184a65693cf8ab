"""Child processes, and headless Chromium through its WebDriver."""

import base64
import json
import os
import re
import shutil
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

QUIET_FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--window-size=1400,1400",
    "--host-resolver-rules=MAP proxy.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# WebGL2 in software, and WebRTC on a machine that has only loopback.
GAME_FLAGS = [
    "--enable-unsafe-swiftshader", "--allow-loopback-in-peer-connection",
    "--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter",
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

    def __init__(self, stack: ExitStack, folder: Path, more_flags: Sequence[str] = ()) -> None:
        driver = Child(stack, folder / "driver.log", ["chromedriver", "--port=0"])
        self.url = "http://127.0.0.1:" + driver.says(r"successfully on port (\d+)") + "/session"
        flags = QUIET_FLAGS + [f"--user-data-dir={folder / 'profile'}", *more_flags]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        wanted = {"goog:chromeOptions": {"binary": shutil.which("chromium"), "args": flags},
                  "goog:loggingPrefs": {"browser": "ALL"}}
        self.url += "/" + self.call("", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]
        stack.callback(self.call, "", method="DELETE")

    def call(self, path: str, body: Any = None, method: str | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, method=method)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(request, timeout=120) as response:
                return json.load(response)["value"]
        except urllib.error.HTTPError as error:
            raise AssertionError(f"{path}: {json.load(error)['value']['message']}") from None

    def console(self) -> list[str]:
        """What pages have logged since the last call."""
        return [line["message"] for line in self.call("/se/log", {"type": "browser"})]

    def evaluate(self, expression: str) -> Any:
        return self.call("/execute/sync", {"script": f"return {expression}", "args": []})

    def await_frame(self) -> None:
        self.evaluate("new Promise(done => requestAnimationFrame(done))")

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

    def text(self, selector: str) -> str:
        return str(self.evaluate(f"document.querySelector({selector!r}).textContent"))

    def value(self, selector: str) -> str:
        return str(self.evaluate(f"document.querySelector({selector!r}).value"))

    def replace(self, selector: str, text: str) -> None:
        self.call(self.element(selector) + "/clear", {})
        self.enter(selector, text)

    def point_at(self, selector: str, clicks: int = 0) -> None:
        """Moves the mouse there. Its clicks come as a person's would, on the same spot."""
        self.evaluate(f"document.querySelector({selector!r}).scrollIntoView({{block: 'center'}})")
        origin = self.call("/element", {"using": "css selector", "value": selector})
        click = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0},
                 {"type": "pause", "duration": 200}]
        moves = [{"type": "pointerMove", "origin": origin, "x": 0, "y": 0}] + click * clicks
        self.call("/actions", {"actions": [{"type": "pointer", "id": "mouse", "actions": moves}]})

    def devtools(self, command: str, **parameters: Any) -> Any:
        return self.call("/goog/cdp/execute", {"cmd": command, "params": parameters})

    def set_size(self, width: int, height: int) -> None:
        self.devtools("Emulation.setDeviceMetricsOverride", width=width, height=height,
                      deviceScaleFactor=1, mobile=False)

    def save_screenshot(self, file: Path) -> None:
        file.write_bytes(base64.b64decode(self.call("/screenshot")))

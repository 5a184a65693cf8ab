"""Firefox in place of Chromium, through its own Marionette, since Debian has no geckodriver."""

import json
import socket
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from browser import Browser, Child, wait_for

PREFERENCES = {
    "marionette.port": 0,
    "devtools.console.stdout.content": True,
    # WebGL2 in software, and WebRTC on a machine that has only loopback.
    "webgl.force-enabled": True,
    "media.peerconnection.ice.loopback": True,
    "media.peerconnection.ice.obfuscate_host_addresses": False,
    "network.manage-offline-status": False,
}
COMMANDS = {
    "url": "Navigate", "refresh": "Refresh", "sync": "ExecuteScript", "actions": "PerformActions",
    "element": "FindElement", "text": "GetElementText", "screenshot": "TakeScreenshot",
    "rect": "SetWindowRect", "session": "NewSession",
}


class Firefox(Browser):
    """It needs a display, and has none of the calls that use Chromium's DevTools."""

    def __init__(self, stack: ExitStack, folder: Path) -> None:
        (folder / "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()))
        self.child = Child(stack, folder / "firefox.log", [
            "env", f"HOME={folder}", "firefox-esr", "--marionette", "--profile", str(folder)])
        self.lines_given = 0
        port_file = folder / "MarionetteActivePort"
        port = int(wait_for("Firefox", lambda: port_file.exists() and port_file.read_text()))
        link = stack.enter_context(socket.create_connection(("127.0.0.1", port), timeout=120))
        self.stream = stack.enter_context(link.makefile("rwb"))
        self.receive()
        self.call("/session", {"acceptInsecureCerts": True})

    def receive(self) -> Any:
        size = b""
        while (letter := self.stream.read(1)).isdigit():
            size += letter
        return json.loads(self.stream.read(int(size)))

    def call(self, path: str, body: Any = None, method: str | None = None) -> Any:
        *before, name = path.split("/")
        parameters = {"id": before[-1]} if "element" in before else {}
        message = json.dumps([0, 1, f"WebDriver:{COMMANDS[name]}", parameters | (body or {})])
        self.stream.write(f"{len(message)}:{message}".encode())
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            raise AssertionError(f"{path}: {error['message']}")
        return result.get("value")

    def console(self) -> list[str]:
        lines = self.child.log.read_text().splitlines()[self.lines_given:]
        self.lines_given += len(lines)
        return lines

    def set_size(self, width: int, height: int) -> None:
        self.call("/window/rect", {"width": width, "height": height + 90})  # With its toolbars.

#!/usr/bin/env python3
"""Plays on a real server in headless Chromium, in a network namespace with no way out.

usage: web_client_test.py BIN_FOLDER [TEST...]
With SCREENSHOTS set to a folder, it saves pictures there. With FIREFOX=1 and a display, it runs the
tests that need no DevTools in firefox-esr. With IMAGE set, podman runs the server from that image.
"""

import base64
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from contextlib import ExitStack
from pathlib import Path

from browser import GAME_FLAGS, Browser, Child, wait_for
from firefox import Firefox

SKIPPED = 77
PLAYER_IP = "203.0.113.9"
ENTER = "\ue007"
IN_FIREFOX = bool(os.environ.get("FIREFOX"))
FLAGS = GAME_FLAGS + [
    "--ignore-certificate-errors",
    f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE {PLAYER_IP}",
]
FACE_TO_FACE = """
[[ground]]
plane = [600, 600]
[[spawn]]
position = [0, 0, 0]
[[spawn]]
position = [0, 0, 45]
heading = "180deg"
"""
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
  scgi_temp_path .;
  server { listen 8443 ssl; ssl_certificate tls.pem; ssl_certificate_key tls.pem; %s }
}
"""


class WebClient(unittest.TestCase):
    programs = Path()

    @classmethod
    def setUpClass(cls):
        stack = cls.enterClassContext(ExitStack())
        folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        cls.page = Firefox(stack, Path(folder)) if IN_FIREFOX else Browser(
            stack, Path(folder), FLAGS)

    def setUp(self):
        self.stack = self.enterContext(ExitStack())
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.page.set_size(480, 270)  # Software draws it.
        self.addCleanup(self.page.call, "/url", {"url": "about:blank"})

    def tearDown(self):
        self.picture(self.id().split(".")[-1])
        console = self.page.console()
        self.assertEqual([line for line in console if re.search("Uncaught|GL_INVALID", line)], [])

    def run_program(self, *command):
        log = self.folder / f"{time.monotonic_ns()}.log"
        return Child(self.stack, log, list(map(str, command)))

    def server_command(self):
        if not (image := os.environ.get("IMAGE")):
            return [self.programs / "pileup-server"]
        self.folder.chmod(0o777)  # The image has a user of its own.
        return ["podman", "--runtime=runc", "run", "--rm", "--network=host", "--no-healthcheck",
                "--ulimit=nofile=4096:4096", "--ulimit=nproc=1024:1024", "--read-only",
                "--cap-drop=ALL", f"--volume={self.folder}:{self.folder}", image]

    def start(self, *arguments, host="127.0.0.1"):
        (self.folder / "yard.toml").write_text(FACE_TO_FACE)
        self.server = self.run_program(
            *self.server_command(), self.folder / "yard.toml", f"--bind={host}",
            "--port=0", "--web-port=0", "--admin-port=0", "--ghost-s=0", "--threads=1",
            f"--data={self.folder}", *arguments)
        self.web = self.server.says(r"web on (\S+)")
        self.address = self.server.says(r"listening on (\S+)")

    def admin(self, *arguments):
        command = [*self.server_command(), "admin", f"--data={self.folder}", "--json"]
        return json.loads(subprocess.check_output([*command, *arguments]))

    def player(self, name):
        return next((each for each in self.admin("list")["players"] if each["name"] == name), None)

    def add_witness(self):
        self.witness = self.run_program(self.programs.parent / "test-bin/witness", self.address)
        return int(self.witness.says(r"car (\d+)"))

    def seen_natively(self, player):
        self.witness.says(rf"car {player} .*}}")
        return json.loads(re.findall(rf"car {player} (.*}})", self.witness.log.read_text())[-1])

    def game(self):
        return self.page.evaluate("window.pileup?.describeGame()")

    def seen_in_browser(self, player):
        return wait_for("the car", lambda: next(
            (car for car in (self.game() or {}).get("cars", []) if car["player"] == player), None))

    def at_the_wheel(self):
        player = wait_for("the game", self.game)["player"]
        self.seen_in_browser(player)
        self.page.await_frame()
        return player

    def open(self, query="", base=None):
        self.page.call("/url", {"url": f"{base or f'http://{self.web}'}/{query}"})

    def keys(self, *actions):
        self.page.call("/actions", {"actions": [{"type": "key", "id": "keys", "actions": [
            {"type": kind, "value": key} for kind, key in actions]}]})

    def type(self, text):
        self.keys(*((kind, key) for key in text for kind in ("keyDown", "keyUp")))

    def touch(self, *selectors):
        """Leaves a finger on each, and lifts all others."""
        points = [self.page.evaluate(
            f"(box => ({{x: box.x + box.width / 2, y: box.y + box.height / 2, id: {number}}}))"
            f"(document.querySelector({selector!r}).getBoundingClientRect())")
            for number, selector in enumerate(selectors)]
        self.page.devtools("Input.dispatchTouchEvent", touchPoints=points,
                           type="touchStart" if points else "touchEnd")

    def picture(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.save_screenshot(Path(folder) / f"{name}.png")

    def crash_and_come_back(self, transport):
        self.start(host=PLAYER_IP if IN_FIREFOX else "127.0.0.1")
        native = self.add_witness()
        self.open(f"?name=Ann&transport={transport}")
        ann = self.at_the_wheel()
        self.assertTrue(self.game()["predicting"])
        self.assertEqual(self.player("Ann")["transport"], transport)
        self.assertEqual(self.player("Native")["transport"], "udp")

        self.type("t")
        self.page.await_frame()
        self.type("Look out!" + ENTER)
        self.witness.says("heard Ann: Look out!")
        self.keys(("keyDown", "w"))
        wait_for("the crash", lambda: self.seen_natively(native)["damage"] > 0)
        self.keys(("keyUp", "w"), ("keyDown", " "))

        def same_wreck():
            pairs = [(self.seen_natively(who), self.seen_in_browser(who)) for who in (ann, native)]
            return all(here["speed"] < 0.05 and here["damage"] > 0 and
                       all(abs(here[key] - there[key]) < 0.03 for key in ("x", "z", "damage"))
                       for here, there in pairs)

        wait_for("both to see the same wreck", same_wreck)
        self.keys(("keyUp", " "))
        self.picture(transport)
        wreck = self.seen_in_browser(ann)
        self.page.call("/refresh", {})
        self.assertEqual(self.at_the_wheel(), ann)
        self.assertAlmostEqual(self.seen_in_browser(ann)["damage"], wreck["damage"], delta=0.01)
        self.server.process.terminate()
        self.page.shows("#problem", "shutting down")

    def test_plays_over_webrtc(self):
        self.crash_and_come_back("webrtc")

    def test_plays_over_a_websocket(self):
        self.crash_and_come_back("websocket")

    @unittest.skipIf(IN_FIREFOX, "DevTools make the touches")
    def test_a_phone_gives_a_name_and_a_password_and_drives_until_its_tab_is_hidden(self):
        self.start("--password=sesame")
        self.page.set_size(640, 320)
        self.open()
        self.page.replace("#name", "Zoë <b>" + ENTER)
        self.page.shows("#problem", "password")
        self.picture("password")
        self.page.enter("#password", "sesame" + ENTER)
        zoe = self.at_the_wheel()
        self.assertEqual(self.player("Zoë <b>")["transport"], "webrtc")

        self.touch("#canvas")
        self.touch()
        self.touch("[data-action=throttle]", "[data-action=left]")
        wait_for("a turn", lambda: abs(self.seen_in_browser(zoe)["x"]) > 3)
        self.touch()
        self.touch("[data-action=throttle]")
        wait_for("speed", lambda: self.seen_in_browser(zoe)["speed"] > 10)
        self.picture("phone")

        self.page.call("/window/minimize", {})
        self.assertTrue(self.page.evaluate("document.hidden"))
        wait_for("the brakes", lambda: self.seen_in_browser(zoe)["speed"] < 0.1)
        self.page.call("/window/rect", {"width": 800, "height": 600})
        self.touch()
        self.touch("[data-action=brake]")
        wait_for("reversing", lambda: self.seen_in_browser(zoe)["speed"] > 2)
        self.touch()

    def test_behind_nginx_it_falls_back_and_bans_see_the_player(self):
        self.start()
        manual = (Path(__file__).parents[3] / "docs/browser.md").read_text()
        location = re.findall(r"```nginx\n(.*?)```", manual, re.DOTALL)[0]
        location = location.replace("127.0.0.1:7454", self.web)
        (self.folder / "nginx.conf").write_text(NGINX % location)
        subprocess.run(["openssl", "req", "-x509", "-nodes", "-subj", "/CN=t",
                        "-keyout", "tls.pem", "-out", "tls.pem", "-newkey", "rsa:2048"],
                       cwd=self.folder, check=True, capture_output=True)
        self.run_program("nginx", "-p", self.folder, "-c", "nginx.conf", "-e", "stderr")
        wait_for("nginx", (self.folder / "nginx.pid").exists)
        # The server is bound to another address, so no UDP reaches it.
        self.open("?name=Ann", f"https://{PLAYER_IP}:8443/pileup")
        self.at_the_wheel()
        self.assertEqual(self.player("Ann")["transport"], "websocket")
        self.assertEqual(self.player("Ann")["address"].split(":")[0], PLAYER_IP)
        self.admin("ban", PLAYER_IP, "--reason=no ramming")
        self.page.shows("#problem", "no ramming")

    def test_a_full_server_is_explained_and_a_replay_can_be_dropped(self):
        self.start("--max-players=1", "--record")
        self.add_witness()
        self.open("?name=Ann")
        self.page.shows("#problem", "full")
        self.server.process.terminate()
        self.server.process.wait()

        def drop(name, content):
            self.page.evaluate(f"""(transfer => {{
                transfer.items.add(new File([Uint8Array.from(
                    atob('{base64.b64encode(content).decode()}'),
                    letter => letter.charCodeAt(0))], '{name}'));
                dispatchEvent(new DragEvent('drop', {{dataTransfer: transfer}}));
            }})(new DataTransfer())""")

        drop("notes.txt", b"not a replay")
        self.page.shows("#problem", "notes.txt")
        drop("round.replay", next((self.folder / "replays").iterdir()).read_bytes())
        wait_for("the replay", lambda: self.page.evaluate("!!start.hidden"))
        self.picture("replay")

    def test_a_lost_link_is_explained(self):
        self.start("--grace-s=0")
        self.open("?name=Ann&transport=websocket")
        self.at_the_wheel()
        self.server.process.send_signal(signal.SIGKILL)
        self.page.shows("#problem", "ost the connection")

    @unittest.skipIf(IN_FIREFOX, "DevTools take WebGL2 away")
    def test_no_webgl2_is_explained(self):
        self.start()
        script = self.page.devtools("Page.addScriptToEvaluateOnNewDocument",
                                    source="HTMLCanvasElement.prototype.getContext = () => null")
        self.addCleanup(self.page.devtools, "Page.removeScriptToEvaluateOnNewDocument", **script)
        self.open()
        self.page.shows("#problem", "WebGL2")

    def test_the_client_is_under_three_megabytes(self):
        packed = (self.programs.parent / "share/pileup/web").glob("*.gz")
        self.assertTrue(1e6 < sum(file.stat().st_size for file in packed) < 3e6)


def main():
    programs = Path(sys.argv[1]).resolve()
    os.environ["PATH"] += ":/usr/sbin"
    if "INSIDE_NAMESPACE" in os.environ:
        steps = ["link set lo up", f"address add {PLAYER_IP} dev {'near' if IN_FIREFOX else 'lo'}"]
        if IN_FIREFOX:  # Its WebRTC passes over the loopback device.
            steps[:0] = ["link add name near type veth peer name far", "link set dev near up",
                         "link set dev far up"]
        subprocess.run(["ip", "-batch", "-"], text=True, check=True, input="\n".join(steps))
        WebClient.programs = programs
        unittest.main(argv=sys.argv[:1] + sys.argv[2:], verbosity=2)
    unshare = ["unshare", "--net"] + (["--map-root-user"] if os.geteuid() != 0 else [])
    if (not (programs.parent / "share/pileup/web/index.html").exists() or
            not all(map(shutil.which, ["chromium", "chromedriver", "nginx", "openssl"])) or
            subprocess.run(unshare + ["ip", "link", "set", "lo", "up"]).returncode != 0):
        print("skipped: this needs `scripts/build --web`, `scripts/setup browser proxy`, and leave "
              "to make network namespaces")
        return 1 if os.environ.get("CI") else SKIPPED
    return subprocess.call(unshare + ["env", "INSIDE_NAMESPACE=1", sys.executable, *sys.argv])


if __name__ == "__main__":
    sys.exit(main())

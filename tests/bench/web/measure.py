"""What the browser client costs its player and the server. `run` starts it."""

import json
import re
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from browser import GAME_FLAGS, Browser, Child, wait_for

TRANSPORTS = ("webrtc", "websocket")
# Gives the milliseconds since the link was opened, at the first frame after the player has a car.
AT_THE_WHEEL = """new Promise(function look(done) {
    const game = window.pileup?.describeGame();
    if (game?.cars.some(car => car.player === game.player))
        requestAnimationFrame(() => done(performance.now()));
    else setTimeout(look, 10, done);
})"""


def new_folder(stack: ExitStack) -> Path:
    return Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))


class Server:
    def __init__(self, stack: ExitStack, cars: int) -> None:
        folder = new_folder(stack)
        self.child = Child(stack, folder / "log", [
            "build/bin/pileup-server", "playground", "--bind=127.0.0.1", "--port=0", "--web-port=0",
            "--admin-port=0", "--threads=1", f"--cars={cars}", f"--data={folder}"])
        self.link = "http://" + self.child.says(r"web on (\S+)") + "/?name=A"
        self.address = self.child.says(r"listening on (\S+)")

    def cpu_ms(self) -> float:
        threads = Path(f"/proc/{self.child.process.pid}/task").glob("*/schedstat")
        return sum(int(file.read_text().split()[0]) for file in threads) / 1e6

    def cpu_ms_a_second(self) -> float:
        time.sleep(3)  # The joins are over by then.
        before, began = self.cpu_ms(), time.monotonic()
        time.sleep(15)
        return (self.cpu_ms() - before) / (time.monotonic() - began)


def new_browser(stack: ExitStack) -> Browser:
    page = Browser(stack, new_folder(stack), GAME_FLAGS)
    page.set_size(480, 270)  # Software draws it.
    return page


def wheel() -> None:
    for transport in TRANSPORTS:
        seconds = []
        for _ in range(3):
            with ExitStack() as stack:
                server, page = Server(stack, cars=12), new_browser(stack)
                page.call("/url", {"url": f"{server.link}&transport={transport}"})
                seconds.append(page.evaluate(AT_THE_WHEEL) / 1000)
        print(f"at the wheel over {transport}, with nothing cached: "
              f"median {statistics.median(seconds):.1f} s, most {max(seconds):.1f} s")


def frames() -> None:
    with ExitStack() as stack:
        server, page = Server(stack, cars=200), new_browser(stack)
        page.call("/url", {"url": f"{server.link}&frames=300"})
        page.evaluate(AT_THE_WHEEL)
        # The page can only read the wall clock, which a busy machine stretches.
        page.devtools("Performance.enable", timeDomain="threadTicks")
        page.evaluate("""window.drawn = 0, (draw => pileup.drawFrame = () => (++drawn, draw()))(
            pileup.drawFrame), null""")
        cars = 0
        while game := page.evaluate("pileup.describeGame()"):
            cars = max(cars, len(game["cars"]))
            time.sleep(2)
        found = wait_for("the report", lambda: re.findall(r'"\{.*\}"', "\n".join(page.console())))
        print(f"frames among {cars} cars: {json.loads(found[0])}")
        metrics = page.devtools("Performance.getMetrics")["metrics"]
        script_s = next(each["value"] for each in metrics if each["name"] == "ScriptDuration")
        print(f"all scripts, with their calls to WebGL, take a mean of "
              f"{1000 * script_s / page.evaluate('drawn'):.1f} ms of CPU time a frame")


def join_natively(stack: ExitStack, server: Server) -> None:
    Child(stack, new_folder(stack) / "log", ["build/test-bin/witness", server.address]).says("car ")


def join_in_a_tab(page: Browser, link: str) -> None:
    """The tab has a key of its own. Like the native player, it draws nothing and acts at 40 Hz."""
    page.call("/window", {"handle": page.call("/window/new", {"type": "tab"})["handle"]})
    page.set_size(160, 90)
    page.devtools("Page.addScriptToEvaluateOnNewDocument", source="delete window.indexedDB")
    page.call("/url", {"url": link})
    page.evaluate(AT_THE_WHEEL)
    page.evaluate("requestAnimationFrame = () => {}, setInterval(pileup.standBy, 25)")


def server_cost() -> None:
    players = 6
    for transport in ("udp", *TRANSPORTS):
        with ExitStack() as stack:
            server = Server(stack, cars=12)
            join_natively(stack, server)  # So that the first figure has all that is done once.
            without = server.cpu_ms_a_second()
            page = None if transport == "udp" else new_browser(stack)
            for _ in range(players):
                if page:
                    join_in_a_tab(page, f"{server.link}&transport={transport}")
                else:
                    join_natively(stack, server)
            each = (server.cpu_ms_a_second() - without) / players
            listed = Child(stack, new_folder(stack) / "log", [
                "build/bin/pileup-server", "admin", f"--data={server.child.log.parent}", "--json",
                "list"])
            listed.process.wait()
            used = [player["transport"] for player in json.loads(listed.log.read_text())["players"]]
            assert used.count(transport) >= players, f"players were lost: {used}"
            print(f"a player over {transport} costs the server {each:.2f} ms of CPU time a second")


if __name__ == "__main__":
    MEASURES = {"wheel": wheel, "frames": frames, "server": server_cost}
    if unknown := set(sys.argv[1:]) - set(MEASURES):
        sys.exit(f"there is no measure named {unknown.pop()}; try {', '.join(MEASURES)}")
    for name in sys.argv[1:] or MEASURES:
        MEASURES[name]()

#!/usr/bin/env python3
"""Drives on a running server's page over each transport, for scripts/try-compose.

usage: drive.py URL
"""

import math
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from browser import GAME_FLAGS, Browser, wait_for

OWN_CAR = """(game => game?.cars.find(car => car.player === game.player))(
    window.pileup?.describeGame())"""


def place(page: Browser) -> tuple[float, float]:
    car = wait_for("a car", lambda: page.evaluate(OWN_CAR))
    return car["x"], car["z"]


def press(page: Browser, kind: str) -> None:
    page.call("/actions", {"actions": [
        {"type": "key", "id": "keys", "actions": [{"type": kind, "value": "w"}]}]})


def main() -> None:
    for transport in ("webrtc", "websocket"):
        with ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            page = Browser(stack, Path(folder), GAME_FLAGS)
            page.set_size(480, 270)
            page.call("/url", {"url": f"{sys.argv[1]}?name=Ann&transport={transport}"})
            start = place(page)
            page.await_frame()
            press(page, "keyDown")
            # Not its speed, which a slow machine may first look at when it has hit something.
            wait_for(f"a drive over {transport}", lambda: math.dist(start, place(page)) > 10)
            print(f"A browser drove over {transport}.")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Soaks a server on loopback with churn, level changes and a bad link.

It passes if no bot is dropped, and the server's memory and descriptors end flat.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROTATION = "circuit:race,playground:sandbox,arena:derby,gallery:sandbox"
BAD_LINK = "--latency 150 --jitter 30 --loss 5 --burst 2 --duplicate 1 --reorder 1"
MOST_GROWTH = 1.05


def wait_for_address(server: "subprocess.Popen[bytes]", log: Path) -> str:
    for _ in range(600):
        if found := re.search(r"listening on (\S+)", log.read_text()):
            return found[1]
        if server.poll() is not None:
            break
        time.sleep(0.1)
    sys.exit(f"the server did not start:\n{log.read_text()}")


def sample(pid: int) -> tuple[float, int]:
    """Resident MiB, and open descriptors."""
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20, len(os.listdir(f"/proc/{pid}/fd"))


def is_flat(name: str, values: list[float], slack: float) -> bool:
    """Compares the last quarter with the second, by when every level has been played."""
    count = len(values)
    quarters = [statistics.median(values[i * count // 4:(i + 1) * count // 4]) for i in range(4)]
    print(f"{name} by quarter: " + ", ".join(f"{value:.1f}" for value in quarters))
    return quarters[3] <= quarters[1] * MOST_GROWTH + slack


def soak(programs: Path, seconds: int, count: int, rotation: str, folder: Path) -> bool:
    log = folder / "server.log"
    serve = [str(programs / "pileup-server"), "--data", str(folder), "--rotation", rotation]
    serve += "--bind 127.0.0.1 --port 0 --admin-port 0 --round-s 25 --results-s 3".split()
    serve += "--countdown-s 1 --record --replay-quota-mib 32".split()
    with log.open("wb") as errors, subprocess.Popen(serve, stderr=errors) as server:
        try:
            drive = [str(programs / "pileup-bots"), "--connect", wait_for_address(server, log)]
            drive += f"--count {count} --duration {seconds} --churn 2 --json {BAD_LINK}".split()
            samples = []
            with subprocess.Popen(drive, stdout=subprocess.PIPE) as bots:
                while bots.poll() is None and server.poll() is None:
                    samples.append(sample(server.pid))
                    time.sleep(1)
                output = bots.communicate()[0]
        finally:
            server.terminate()
    if server.returncode != 0 or len(samples) < 4:
        sys.exit(f"the soak ended early:\n{log.read_text()[-2000:]}")

    report = json.loads(output)
    print(", ".join(f"{key} {report[key]}" for key in ("joined", "dropped", "late_ticks")))
    print(f"rounds {log.read_text().count('recording to')}")
    memory = is_flat("MiB", [mib for mib, _ in samples], 1)
    descriptors = is_flat("descriptors", [number for _, number in samples], 1)
    return memory and descriptors and bots.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path(__file__).parents[2] / "build/bin")
    parser.add_argument("--seconds", type=int, default=1200)
    parser.add_argument("--bots", type=int, default=100)
    parser.add_argument("--rotation", default=ROTATION)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        passed = soak(args.programs, args.seconds, args.bots, args.rotation, Path(folder))
    print("passed" if passed else "FAILED")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())

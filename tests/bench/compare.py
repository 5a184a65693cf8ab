#!/usr/bin/env python3
"""Runs the physics scenes on Pileup and on each installed peer, and prints the tables of
docs/performance.md."""

import argparse
import json
import math
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Result = dict[str, Any]
ROOT = Path(__file__).resolve().parents[2]
PEERS = {"Jolt": "jolt_bench", "Bullet": "bullet_bench"}
COLOURS = {"Pileup": "#d9480f", "Jolt": "#495057", "Bullet": "#adb5bd"}


@dataclass(frozen=True)
class Scene:
    name: str
    count: int
    ticks: int
    peer_substeps: int = 1
    mesh: str = ""
    once: bool = False  # Too long to repeat.

    def __str__(self) -> str:
        return f"{self.name} {self.count} {self.ticks}"


DESERT = "meshes/desert_race/track-draco.glb"
TOWN = "meshes/truck_town_glb/truck_town.glb"
CRUISE = Scene("cruise", 1000, 600)
SCENES = [
    CRUISE,
    Scene("cruise", 10000, 200, once=True),
    Scene("mesh", 500, 600, mesh=DESERT),
    Scene("derby", 256, 600),
    Scene("boxes", 2000, 200),
    Scene("ragdolls", 160, 300),
    Scene("pyramid", 1240, 300),
    Scene("chains", 100, 300),
    Scene("chains100", 100, 300, peer_substeps=4),
]

STRIPS = """[[ground]]
sheet.steps = [2000, 1]
sheet.point = ["400 * u - 200", 0, "400 * v - 200"]
heading = "{}deg"
"""
BUMPS = """[[ground]]
sheet.steps = [100, 400]
sheet.point = ["10 * u - 5", "0.03 * random(u * 7919 + v * 104729)", "40 * v - 5"]
[[spawn]]
position = [0, 0.03, 30]
[[car]]
position = [0, 0.3, 0]
controls = [{ at = 0, throttle = 0.4 }]
"""
# A level's text, its autopilots and its ticks.
AWKWARD = {
    "Strips 400 m by 0.2 m, along an axis": (STRIPS.format(0), 20, 6000),
    "The same, turned 45°": (STRIPS.format(45), 20, 6000),
    "Bumps of 3 cm on cells of 10 cm": (BUMPS, 0, 300),
}


def run(program: Path, *arguments: object) -> Result:
    """A benchmark's line, or the same from what `pileup-server sim` prints."""
    words = [word for given in arguments
             for word in (str(given).split() if isinstance(given, Scene) else [str(given)])]
    print(program.name, *words, file=sys.stderr)
    start = time.monotonic()
    done = subprocess.run([program, *words], check=True, stdout=subprocess.PIPE, text=True)
    if words[:1] != ["sim"]:
        result: Result = json.loads(done.stdout)
        return result
    found = re.search(r"(\d+) ticks .* with (\d+) car.*?([\d.]+) ms mean.*?([\d.]+) m/s mean",
                      done.stdout, re.DOTALL)
    if not found:
        raise ValueError(f"sim printed no figures:\n{done.stdout}")
    ticks, cars, ms_mean, speed = map(float, found.groups())
    return {"ms_mean": ms_mean, "us_per_car_tick": 1e3 * ms_mean / cars, "cars": int(cars),
            "mean_speed": speed, "load_s": time.monotonic() - start - ticks * ms_mean / 1e3}


def in_turns(rounds: int, commands: Sequence[tuple[Any, ...]]) -> list[Result]:
    """The median run of each command. They take turns, so a slow spell falls on all alike."""
    runs = [[run(*command) for command in commands] for _ in range(rounds)]
    return [sorted(results, key=lambda result: float(result["ms_mean"]))[rounds // 2]
            for results in zip(*runs)]


def cost(result: Result) -> str:
    if "us_per_car_tick" in result:
        return f"{result['us_per_car_tick']:.3g} µs a car"
    return f"{result['ms_mean']:.3g} ms"


def check(result: Result) -> str:
    if "mean_speed" in result:
        return f"{result['mean_speed']:.1f} m/s, {result['upright']:.1%} upright"
    if "gap_worst_mm" in result:
        return f"gap {result['gap_worst_mm']:.1f} mm"
    return f"drift {result['top_drift_mm']:.1f} mm"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def is_missing(file: Path) -> bool:
    if not file.exists():
        print(f"{file} is missing: skipped", file=sys.stderr)
    return not file.exists()


def side_by_side(folder: Path, data: Path, sets: list[str],
                 rounds: int) -> dict[Scene, dict[str, Result]]:
    peers = {name: folder / file for name, file in PEERS.items() if (folder / file).exists()}
    for name in PEERS.keys() - peers.keys():
        print(f"{name} is not installed: skipped", file=sys.stderr)
    row("Scene", *(f"Pileup, {simd}" for simd in sets), *peers, "Faster peer over Pileup")
    row(*["---"] * (len(sets) + len(peers) + 2))
    table = {}
    for scene in SCENES:
        mesh = ["--mesh", data / scene.mesh] if scene.mesh else []
        if scene.mesh and is_missing(data / scene.mesh):
            continue
        results = in_turns(1 if scene.once else rounds, [
            *((folder / "pileup-bench", scene, *mesh, "--simd", simd) for simd in sets),
            *((path, scene, scene.peer_substeps, *mesh) for path in peers.values())])
        ours, theirs = results[:len(sets)], dict(zip(peers, results[len(sets):]))
        fastest = min((result["ms_mean"] for result in theirs.values()), default=math.nan)
        contacts = ours[0].get("contacts_per_tick")
        row(
            f"`{scene}`",
            f"{cost(ours[0])}; {check(ours[0])}" + (f", {contacts} contacts" if contacts else ""),
            *map(cost, ours[1:]),
            *(f"{cost(result)}; {check(result)}" for result in theirs.values()),
            ", ".join(f"{fastest / result['ms_mean']:.1f}" for result in ours),
        )
        table[scene] = {"Pileup": ours[0], **theirs}
    return table


def sim(folder: Path, level: object, cars: int, ticks: int) -> tuple[Any, ...]:
    return (folder / "pileup-server", "sim", level, "--cars", cars, "--ticks", ticks,
            "--threads", 1)


def roaming(folder: Path, data: Path, rounds: int) -> None:
    """Autopilots on whole levels, beside the peers' `cruise` in the same turns."""
    levels: dict[str, object] = {"playground": "playground"}
    for name, file in [("desert_race", DESERT), ("truck_town", TOWN)]:
        if not is_missing(data / file):
            levels[name] = data / file
    peers = [(folder / file, CRUISE) for file in PEERS.values() if (folder / file).exists()]
    ours = [sim(folder, level, 450, 1800) for level in levels.values()]
    results = in_turns(rounds, [*ours, *peers])
    fastest = min((peer["us_per_car_tick"] for peer in results[len(levels):]), default=math.nan)
    print()
    row("Level", "Cars", "Pileup", "Mean speed", "Faster peer's `cruise` over Pileup")
    row(*["---"] * 5)
    for name, result in zip(levels, results):
        row(f"`{name}`", result["cars"], cost(result), f"{result['mean_speed']:.1f} m/s",
            f"{fastest / result['us_per_car_tick']:.1f}")


def awkward_ground(folder: Path, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        commands = []
        for index, (text, cars, ticks) in enumerate(AWKWARD.values()):
            level = Path(scratch) / f"{index}.toml"
            level.write_text(text, encoding="utf-8")
            commands.append(sim(folder, level, cars, ticks))
        results = in_turns(rounds, commands)
    print()
    row("Ground", "Pileup", "Mean speed", "Starting and loading")
    row(*["---"] * 4)
    for name, result in zip(AWKWARD, results):
        row(name, cost(result), f"{result['mean_speed']:.1f} m/s", f"{result['load_s']:.2f} s")


def scaling(folder: Path, simd: str, rounds: int) -> None:
    print()
    row(f"Scene, {simd}", "Threads", "Tick", "Per car", "Memory per car", "Hash")
    row(*["---"] * 6)
    many, heap = Scene("cruise", 50000, 300), Scene("heap", 3000, 200)
    work = [(Scene("cruise", 100000, 300), 1), (CRUISE, 1), (many, 1), (many, 2),
            (heap, 1), (heap, 2)]
    largest, *others = [(folder / "pileup-bench", scene, "--simd", simd, "--threads", threads)
                        for scene, threads in work]
    results = [run(*largest), *in_turns(rounds, others)]
    for (scene, threads), result in zip(work, results):
        per_car = [cost(result), f"{result['bytes_per_car']} B"] if scene != heap else ["", ""]
        row(f"`{scene}`", threads, f"{result['ms_mean']:.3g} ms", *per_car, f"`{result['hash']}`")
    floor = folder / f"car_floor_{simd}"
    if floor.exists():
        row("Arithmetic floor", 1, "", cost(run(floor)), "", "")


def plot(table: dict[Scene, dict[str, Result]]) -> str:
    """Bars of each engine's time, as a share of the slowest in that scene."""
    parts, y = [], 16
    for scene, results in table.items():
        slowest = max(result["ms_mean"] for result in results.values())
        parts.append(f'<text x="10" y="{y + 12}">{scene.name} {scene.count}</text>')
        for engine, result in results.items():
            width = 400 * result["ms_mean"] / slowest
            parts.append(
                f'<rect x="130" y="{y}" width="{width:.0f}" height="14" fill="{COLOURS[engine]}"/>'
                f'<text x="{136 + width:.0f}" y="{y + 12}">{engine}, {cost(result)}</text>'
            )
            y += 17
        y += 14
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="700" height="{y}" font-size="13" '
        'font-family="sans-serif"><rect width="100%" height="100%" fill="white"/>\n'
        + "\n".join(parts) + "\n</svg>\n"
    )


def runnable_sets(folder: Path) -> list[str]:
    def runs(simd: str) -> bool:
        command = [str(folder / "pileup-bench"), "cruise", "1", "1", "--simd", simd]
        return subprocess.run(command, capture_output=True).returncode == 0

    return [simd for simd in ("avx2", "avx512") if runs(simd)] or ["best"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build/bin", help="the built programs")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data",
                        help="real meshes; rows that need a missing one are skipped")
    parser.add_argument("--scaling", action="store_true",
                        help="also run up to 100,000 cars, and two threads")
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 100), metavar="N",
                        help="runs of each, of which the median counts (3)")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg")
    options = parser.parse_args()
    if not (options.bin / "pileup-bench").exists():
        parser.error(f"{options.bin} has no pileup-bench; run scripts/build --tests")

    sets = runnable_sets(options.bin)
    table = side_by_side(options.bin, options.data, sets, options.rounds)
    roaming(options.bin, options.data, options.rounds)
    awkward_ground(options.bin, options.rounds)
    if options.scaling:
        scaling(options.bin, sets[0], options.rounds)
    if options.plot:
        options.plot.write_text(plot(table), encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())

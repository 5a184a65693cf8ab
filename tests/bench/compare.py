#!/usr/bin/env python3
"""Runs the physics scenes on Pileup and on each installed peer, and prints one table."""

import argparse
import json
import math
import subprocess
import sys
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

    def __str__(self) -> str:
        return f"{self.name} {self.count} {self.ticks}"


SCENES = [
    Scene("cruise", 1000, 600),
    Scene("cruise", 10000, 300),
    Scene("derby", 256, 600),
    Scene("ragdolls", 160, 300),
    Scene("pyramid", 1240, 300),
    Scene("chains", 100, 300),
    Scene("chains100", 100, 300, peer_substeps=4),
]


def run(program: Path, *arguments: object) -> Result:
    words = " ".join(map(str, arguments)).split()
    print(program.name, *words, file=sys.stderr)
    done = subprocess.run([program, *words], check=True, stdout=subprocess.PIPE, text=True)
    result: Result = json.loads(done.stdout)
    return result


def in_turns(rounds: int, commands: list[tuple[Any, ...]]) -> list[Result]:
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


def side_by_side(folder: Path, sets: list[str], rounds: int) -> dict[Scene, dict[str, Result]]:
    peers = {name: folder / file for name, file in PEERS.items() if (folder / file).exists()}
    for name in PEERS.keys() - peers.keys():
        print(f"{name} is not installed: skipped", file=sys.stderr)
    row("Scene", *(f"Pileup, {simd}" for simd in sets), *peers, "Faster peer over Pileup")
    row(*["---"] * (len(sets) + len(peers) + 2))
    table = {}
    for scene in SCENES:
        results = in_turns(rounds, [
            *((folder / "pileup-bench", scene, "--simd", simd) for simd in sets),
            *((path, scene, scene.peer_substeps) for path in peers.values())])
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


def scaling(folder: Path, simd: str, rounds: int) -> None:
    print()
    row(f"Scene, {simd}", "Threads", "Tick", "Per car", "Memory per car", "Hash")
    row(*["---"] * 6)
    work = [(Scene("cruise", count, 600), threads)
            for count, threads in [(1000, 1), (100000, 1), (50000, 1), (50000, 2)]]
    results = in_turns(rounds, [
        (folder / "pileup-bench", scene, "--simd", simd, "--threads", threads)
        for scene, threads in work])
    for (scene, threads), result in zip(work, results):
        row(f"`{scene}`", threads, f"{result['ms_mean']:.3g} ms", cost(result),
            f"{result['bytes_per_car']} B", f"`{result['hash']}`")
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
    parser.add_argument("--scaling", action="store_true", help="also run up to 100,000 cars")
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 100), metavar="N",
                        help="runs of each, of which the median counts (3)")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg")
    options = parser.parse_args()
    if not (options.bin / "pileup-bench").exists():
        parser.error(f"{options.bin} has no pileup-bench; run scripts/build --tests")

    sets = runnable_sets(options.bin)
    table = side_by_side(options.bin, sets, options.rounds)
    if options.scaling:
        scaling(options.bin, sets[0], options.rounds)
    if options.plot:
        options.plot.write_text(plot(table), encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())

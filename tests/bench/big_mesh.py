#!/usr/bin/env python3
"""Times `pileup-server check` on rolling terrains of growing size, as OBJ and as GLB.

usage: big_mesh.py PILEUP_SERVER [TRIANGLES...]
"""

import array
import json
import math
import os
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path


def vertices(side: int) -> Iterator[tuple[float, float, float]]:
    for z in range(side):
        for x in range(side):
            yield x, 4 * math.sin(x / 40) * math.cos(z / 55), z


def triangles(side: int) -> Iterator[tuple[int, int, int]]:
    for z in range(side - 1):
        for corner in range(z * side, (z + 1) * side - 1):
            yield corner, corner + side, corner + 1
            yield corner + 1, corner + side, corner + side + 1


def write_obj(path: Path, side: int) -> None:
    with path.open("w") as file:
        file.writelines("v %.6f %.6f %.6f\n" % vertex for vertex in vertices(side))
        file.writelines(f"f {a + 1} {b + 1} {c + 1}\n" for a, b, c in triangles(side))


def write_glb(path: Path, side: int) -> None:
    points = array.array("f", (part for vertex in vertices(side) for part in vertex)).tobytes()
    indices = array.array("I", (index for face in triangles(side) for index in face)).tobytes()
    text = json.dumps({
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(points) // 12, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5125, "count": len(indices) // 4, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": len(points)},
            {"buffer": 0, "byteOffset": len(points), "byteLength": len(indices)},
        ],
        "buffers": [{"byteLength": len(points) + len(indices)}],
    }).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(points) + len(indices), b"BIN") + points + indices
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def measure(server: str, path: Path) -> str:
    start = time.monotonic()
    with subprocess.Popen([server, "check", str(path), "--json"], stdout=subprocess.PIPE) as check:
        assert check.stdout is not None
        report = json.load(check.stdout)
        usage = os.wait4(check.pid, 0)[2]
    seconds = time.monotonic() - start
    return (f"{path.suffix:5} {report['triangles']:9} triangles {seconds:6.2f} s "
            f"({usage.ru_utime + usage.ru_stime:.2f} s of CPU) {usage.ru_maxrss / 1024:5.0f} MiB")


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        for count in map(int, sys.argv[2:] or ["500000", "1000000", "2000000"]):
            for name, write in (("map.obj", write_obj), ("map.glb", write_glb)):
                path = Path(folder, name)
                write(path, round(math.sqrt(count / 2)) + 1)
                print(measure(sys.argv[1], path), flush=True)


if __name__ == "__main__":
    main()

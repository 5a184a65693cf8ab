#!/usr/bin/env python3
"""A bot that drives one timed lap of a server's circuit, through libpileup.so and ctypes alone.

usage: lap.py HOST:PORT
"""
import ctypes
import math
import sys
import time
from ctypes import (POINTER, Structure, byref, c_bool, c_char_p, c_double, c_float, c_int32,
                    c_size_t, c_uint32, c_uint64, c_void_p)

DISCONNECTED = 5
RESET_BUTTON = 4
Position = c_double * 3
Vec3 = c_float * 3


# As in pileup.h. Lists that this bot does not read are plain pointers.
class Controls(Structure):
    _fields_ = [("throttle", c_float), ("steer", c_float), ("brake", c_float),
                ("handbrake", c_bool)]


class Input(Structure):
    _fields_ = [("controls", Controls), ("buttons", c_uint32), ("aim", Vec3)]


class ClientOptions(Structure):
    _fields_ = [("address", c_char_p), ("name", c_char_p), ("spec", c_char_p),
                ("password", c_char_p), ("ticket", c_char_p), ("data_dir", c_char_p),
                ("spectate", c_bool), ("no_prediction", c_bool)]


class Session(Structure):
    _fields_ = [("state", c_int32), ("tick_rate", c_int32), ("player", c_uint32),
                ("level_count", c_uint32), ("rtt_ms", c_double), ("downloaded_bytes", c_uint64),
                ("level_bytes", c_uint64), ("server_name", c_char_p), ("ending_code", c_char_p),
                ("ending_message", c_char_p)]


class RoutePoint(Structure):
    _fields_ = [("position", Position), ("left", c_float), ("right", c_float)]


class LevelInfo(Structure):
    _fields_ = [("name", c_char_p), ("vertices", c_void_p), ("vertex_count", c_size_t),
                ("triangles", c_void_p), ("triangle_count", c_size_t), ("materials", c_void_p),
                ("material_count", c_size_t), ("route", POINTER(RoutePoint)),
                ("route_count", c_size_t), ("spawns", c_void_p), ("spawn_count", c_size_t),
                ("route_closed", c_bool)]


class Car(Structure):
    _fields_ = [("id", c_uint64), ("spec", c_char_p), ("position", Position),
                ("rotation", c_float * 4), ("velocity", Vec3), ("points", Vec3 * 8),
                ("controls", Controls), ("damage", c_float), ("owner", c_uint32),
                ("resets", c_uint32), ("ghost", c_bool), ("cargo", c_void_p),
                ("cargo_count", c_size_t)]


class Standing(Structure):
    _fields_ = [("player", c_uint32), ("place", c_uint32), ("laps", c_uint32), ("score", c_int32),
                ("last_lap_s", c_double), ("best_lap_s", c_double), ("finish_s", c_double),
                ("finished", c_bool), ("out", c_bool), ("dnf", c_bool), ("gap_s", c_float),
                ("name", c_char_p)]


class Scene(Structure):
    _fields_ = [("tick", c_double), ("own_player", c_uint32), ("phase", c_int32),
                ("phase_end_tick", c_uint64), ("mode", c_char_p), ("own_car", POINTER(Car)),
                ("cars", POINTER(Car)), ("car_count", c_size_t),
                ("props", c_void_p), ("prop_count", c_size_t),
                ("joints", c_void_p), ("joint_count", c_size_t),
                ("impacts", c_void_p), ("impact_count", c_size_t),
                ("players", c_void_p), ("player_count", c_size_t),
                ("standings", POINTER(Standing)), ("standing_count", c_size_t),
                ("teams", c_void_p), ("team_count", c_size_t),
                ("markers", c_void_p), ("marker_count", c_size_t),
                ("texts", c_void_p), ("text_count", c_size_t)]


library = ctypes.CDLL("libpileup.so.1")
library.pileup_error_message.restype = c_char_p


def call(name: str, *arguments: object) -> None:
    if getattr(library, "pileup_" + name)(*arguments) < 0:
        sys.exit(library.pileup_error_message().decode())


def read_route(client: c_void_p) -> list[complex]:
    """Places on the ground are z + xj here, so that a heading is a phase."""
    level, info = c_void_p(), LevelInfo()
    call("client_get_level", client, byref(level))
    call("level_get_info", level, byref(info))
    route = [complex(p.position[2], p.position[0]) for p in info.route[:info.route_count]]
    library.pileup_level_free(level)
    if not route:
        sys.exit("this level has no circuit")
    return route


def bearing(car: Car, route: list[complex], metres: float) -> float:
    """The angle, leftward from the car's nose, of the place that far down the route."""
    here = complex(car.position[2], car.position[0])
    front, rear = car.points[0], car.points[2]
    nose = complex(front[2] - rear[2], front[0] - rear[0])
    nearest = min(range(len(route)), key=lambda i: abs(route[i] - here))
    onward = route[nearest:] + route[:nearest]
    seen = (next((p for p in onward if abs(p - here) > metres), onward[-1]) - here) / nose
    return math.atan2(seen.imag, seen.real)


def drive(car: Car, route: list[complex]) -> Controls:
    speed = math.hypot(car.velocity[0], car.velocity[2])
    wanted = max(10.0, 26 - 30 * abs(bearing(car, route, 15 + speed)))
    steer = -2.5 * bearing(car, route, 6 + speed / 2)
    return Controls(throttle=float(speed < wanted), brake=float(speed > wanted + 2),
                    steer=max(-1.0, min(1.0, steer)))


def lap(client: c_void_p) -> float:
    session, scene = Session(), Scene()
    route: list[complex] = []
    levels, moving_at = 0, time.monotonic()
    while True:
        time.sleep(1 / 30)
        call("client_update", client)
        call("client_get_session", client, byref(session))
        if session.state == DISCONNECTED:
            sys.exit(session.ending_message.decode())
        call("client_get_scene", client, byref(scene))
        for row in scene.standings[:scene.standing_count]:
            if row.player == scene.own_player and row.last_lap_s > 0:
                return float(row.last_lap_s)
        if not scene.own_car:
            continue
        if session.level_count != levels:
            route, levels = read_route(client), session.level_count
        car = scene.own_car.contents
        stuck = time.monotonic() > moving_at + 8
        if stuck or math.hypot(*car.velocity) > 2:
            moving_at = time.monotonic()
        call("client_set_input", client, byref(Input(drive(car, route), RESET_BUTTON * stuck)))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    client = c_void_p()
    call("client_connect", byref(ClientOptions(sys.argv[1].encode(), b"Python")), byref(client))
    try:
        print(f"lapped in {lap(client):.1f} s")
    finally:
        library.pileup_client_free(client)


if __name__ == "__main__":
    main()

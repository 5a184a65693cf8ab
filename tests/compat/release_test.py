"""Sets today's programs beside those of release 1.0. Start it with tests/compat/run."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
import urllib.error
import urllib.request
from pathlib import Path

BUILD = Path(os.environ["COMPAT_BUILD"])
NEW = BUILD / "bin"
OLD = Path(os.environ["COMPAT_RELEASE_BUILD"]) / "bin"
CACHE = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M))
RELEASED = Path(CACHE["PILEUP_DATA_DIR"]).resolve().parent / "released/1.0"
TOKEN = "compatibility"
HTTP = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def run(*command, statuses=(0,)):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                          timeout=900)
    assert done.returncode in statuses, f"{command}: {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout


def run_json(*command, **options):
    return json.loads(run(*command, "--json", **options))


def fields(value, path=""):
    """Each field in a JSON value, with its type. The items of a list count as one."""
    if isinstance(value, dict):
        return {path} | {f for key in value for f in fields(value[key], f"{path}.{key}")}
    if isinstance(value, list):
        return {path} | {f for item in value for f in fields(item, f"{path}[]")}
    if value is None:
        return {path}
    return {path, f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"}


def commands_and_flags(program, *command):
    """What --help lists, for a command and all those below it."""
    text = run(program, *command, "--help")
    found = {" ".join((*command, flag))
             for names in re.findall(r"^ +(-[-\w,]+)", text, re.M) for flag in names.split(",")}
    for section in re.findall(r"^(?:Commands|Subcommands):\n((?: .*\n)+)", text, re.M):
        for name in re.findall(r"^  ([a-z][-\w]*)", section, re.M):
            found |= commands_and_flags(program, *command, name)
    return found


class Daemon:
    """A server on loopback, with ports of its own."""

    def __init__(self, programs, data, *flags):
        self.programs, self.data = programs, data
        data.mkdir(exist_ok=True)
        self.log = data / "log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [programs / "pileup-server", "--bind", "127.0.0.1", "--port", "0", "--admin-port",
                 "0", "--admin-token", TOKEN, "--data", data, "--threads", "1", *flags], stderr=log)

    def logged(self, pattern):
        deadline = time.monotonic() + 120
        while not (found := re.search(pattern, self.log.read_text())):
            assert self.process.poll() is None and time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.05)
        return found[1]

    def address(self):
        return self.logged(r"listening on (\S+)\n")

    def ask(self, path, body=None):
        self.address()
        request = urllib.request.Request(
            "http://" + self.logged(r"admin on (\S+)\n") + path,
            None if body is None else json.dumps(body).encode(),
            {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"})
        try:
            with HTTP.open(request, timeout=60) as answer:
                return answer.status, answer.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def api(self, route):
        return json.loads(self.ask(f"/api/{route}")[1])

    def admin(self, *order):
        self.address()
        return run_json(self.programs / "pileup-server", "admin", "--data", self.data,
                        "--admin-token", TOKEN, *order)

    def stop(self):
        self.process.terminate()
        self.process.wait(60)


class Case(unittest.TestCase):
    def setUp(self):
        self.stack = contextlib.ExitStack()
        self.addCleanup(self.stack.close)
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ["XDG_DATA_HOME"] = str(self.folder)

    def serve(self, programs, data, *flags):
        daemon = Daemon(programs, data, *flags)
        self.stack.callback(daemon.stop)
        return daemon

    def released(self, part, name):
        if not RELEASED.is_dir() and not os.environ.get("CI"):
            self.skipTest(f"needs what release 1.0 stored, in {RELEASED}")
        copy = shutil.copytree(RELEASED / part, self.folder / name, copy_function=shutil.copyfile)
        for folder, _, _ in os.walk(copy):
            os.chmod(folder, 0o700)
        return copy

    def assert_kept(self, observe, least):
        """All that `observe` finds in 1.0's programs, `least` things or more, is in today's."""
        old = observe(OLD)
        self.assertGreaterEqual(len(old), least, old)
        self.assertEqual(sorted(old - observe(NEW)), [], "1.0 had these")


class Interface(Case):
    def test_commands_and_flags(self):
        self.assert_kept(lambda programs: commands_and_flags(programs / "pileup-server"), 200)
        self.assert_kept(lambda programs: commands_and_flags(programs / "pileup-bots"), 25)

    def test_the_viewers_flags(self):
        # 1.0's viewer is slow to build, so its flags come from its source.
        source = run("git", "show", "a795394:client/viewer/main.cpp")
        flags = set(re.findall(r'"(--[a-z][-a-z]*)"', source))
        self.assertGreater(len(flags), 20)
        self.assertEqual(flags - commands_and_flags(NEW / "pileup-client"), set())

    def test_settings_and_their_defaults(self):
        self.assert_kept(lambda programs: {
            f"{name} = {setting['value']}"
            for name, setting in run_json(programs / "pileup-server", "config").items()}, 50)

    def test_json_of_check_and_sim(self):
        def observe(programs):
            server, trace = programs / "pileup-server", self.folder / "trace"
            found = fields(run_json(server, "check", "circuit"), "check")
            found |= fields(run_json(server, "sim", "gallery", "--ticks", 2, "--cars", 1,
                                     "--trace", trace), "sim")
            return found | fields(json.loads(trace.read_text().splitlines()[0]), "trace")
        self.assert_kept(observe, 80)

    def test_routes_metrics_and_their_fields(self):
        source = run("git", "show", "a795394:server/admin/src/api.cpp")
        names = sorted(set(re.findall(r'"([a-z]+)"', source)))

        def observe(programs):
            data = self.released("server", "old" if programs == OLD else "new")
            daemon = self.serve(programs, data)
            bots = subprocess.Popen([OLD / "pileup-bots", "--connect", daemon.address(), "--count",
                                     "2", "--duration", "600"],
                                    stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            self.stack.callback(bots.wait)
            self.stack.callback(bots.kill)
            while len(daemon.api("players")["players"]) < 2 or not daemon.api("history")["samples"]:
                self.assertIsNone(bots.poll())
                time.sleep(0.2)
            return self.routes(daemon, names) | self.metrics(daemon) | self.orders(daemon)
        self.assert_kept(observe, 300)

    @staticmethod
    def routes(daemon, names):
        """Every word in 1.0's source that it answers as a route. An order answers GET with 405."""
        found = {f"{path} {daemon.ask(path)[0]}" for path in ("/", "/healthz", "/metrics")}
        for name in names:
            status, body = daemon.ask(f"/api/{name}")
            if status != 404:
                found |= fields(json.loads(body), f"{name} {status}")
        return found

    @staticmethod
    def metrics(daemon):
        text = daemon.ask("/metrics")[1]
        # These labels' values are facts about the build and the round, or are not promised.
        text = re.sub(r'\b(version|level|mode|le)="[^"]*"', r"\1", text)
        return set(re.findall(r"^# TYPE (.*)", text, re.M)) | {
            f"{name} {label}" for name, labels in re.findall(r"^(\w+)\{(.*)\}", text, re.M)
            for label in labels.split(",")}

    @staticmethod
    def orders(daemon):
        player = str(daemon.api("players")["players"][0]["id"])
        orders = [["status"], ["list"], ["bans"], ["records"], ["results"], ["health"],
                  ["announce", "Hello"], ["kick", player, "--reason", "Bye"],
                  ["ban", "192.0.2.0/24", "--for", "1h"], ["unban", "192.0.2.0/24"],
                  ["mode", "sandbox"], ["level", "gallery", "--mode", "derby"], ["drain"]]
        return {f for order in orders for f in fields(daemon.admin(*order), f"admin {order[0]}")}


class CrossPlay(Case):
    def drive(self, bots, server, name):
        daemon = self.serve(server, self.folder / name, "circuit")
        report = run_json(bots / "pileup-bots", "--connect", daemon.address(), "--count", 3,
                          "--duration", 6, "--predict")
        daemon.stop()
        self.assertEqual((report["joined"], report["dropped"]), (3, 0), report)
        self.assertGreater(report["mean_speed"], 2, report)
        return fields(report)

    def test_each_releases_bots_drive_on_the_others_server_and_report_alike(self):
        self.assert_kept(lambda bots: self.drive(bots, NEW if bots == OLD else OLD,
                                                 "new" if bots == OLD else "old"), 30)


class Stored(Case):
    def test_settings_mean_the_same(self):
        data = self.released("server", "data")
        self.assert_kept(lambda programs: {
            f"{name} = {setting['value']} from {setting['from']}" for name, setting
            in run_json(programs / "pileup-server", "config", "--data", data).items()}, 50)

    def test_the_database_shows_all_that_it_held(self):
        daemon = self.serve(NEW, self.released("server", "data"))
        self.assertEqual(daemon.api("status")["name"], "Friday night")
        self.assertEqual(len(daemon.api("bans")["bans"]), 2)
        laps = [round(record["seconds"], 3) for record in daemon.api("records")["records"]]
        self.assertEqual(laps, [89.820, 90.794])
        rounds = daemon.api("results")["results"]
        self.assertEqual([len(result["standings"]) for result in rounds], [4, 4])

    def test_replays_verify_unless_they_are_of_other_physics(self):
        replays = sorted(self.released("server/replays", "replays").iterdir())
        for replay, ticks in zip(replays, [5827, 2672, 7102], strict=True):
            report = run_json(NEW / "pileup-server", "verify", replay, statuses=(0, 1))
            self.assertTrue(report["other_version"] or report["ticks"] == ticks, (replay, report))
        self.assert_kept(lambda programs: {
            field.split(":")[0] for field
            in fields(run_json(programs / "pileup-server", "verify", replays[1], statuses=(0, 1)))
        }, 6)

    def test_levels_load_with_the_same_props_and_joints(self):
        levels = sorted(self.released("levels", "levels").glob("*.toml"))
        self.assertEqual(len(levels), 4)

        def load(programs, level):
            trace = self.folder / "trace"
            run(programs / "pileup-server", "sim", level, "--ticks", 0, "--trace", trace)
            start = json.loads(trace.read_text())
            poses = {name: prop["position"] + prop["rotation"]
                     for name, prop in start["props"].items()}
            return poses, list(start["joints"])
        for level in levels:
            self.assertEqual(load(NEW, level), load(OLD, level), level)

    def test_a_program_on_the_kit_builds_unchanged_and_runs(self):
        program, prefix = self.released("program", "program"), self.folder / "prefix"
        run("cmake", "--install", BUILD, "--component", "dev", "--prefix", prefix)
        run("cmake", "-S", program, "-B", program / "build", "-G", "Ninja",
            f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_COMPILER={CACHE['CMAKE_CXX_COMPILER']}")
        run("cmake", "--build", program / "build")
        self.assertIn("0 failures", run(program / "build/compat"))


if __name__ == "__main__":
    unittest.main()

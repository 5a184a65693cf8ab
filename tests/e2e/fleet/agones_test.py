#!/usr/bin/env python3
"""Runs the manifests in docker/agones against a model of Agones' rules, as read in its source.

The model has the autoscaler's Buffer and Counter policies, the allocator's selectors and counter
actions, the rolling update, allocation overflow and the eviction default.
"""

import math
import random
import unittest
from pathlib import Path

import yaml

FOLDER = Path(__file__).resolve().parents[3] / "docker" / "agones"
STEP_S = 5  # Also the time from an allocation until the player is counted.
START_S = 20  # From a server's creation until it is Ready.
WINDOW_S = 10  # kArrivalWindow.
EMPTY_S = 120  # The setting agones_empty_s.
STAY_S = 1800  # A player's mean time in a world.


def manifest(name):
    return next(yaml.safe_load_all((FOLDER / f"{name}.yaml").read_text()))["spec"]


class Server:
    def __init__(self, cluster):
        counters = cluster.fleet["template"]["spec"]["counters"]
        self.version = cluster.version
        self.state = "Starting"
        self.labels = {"agones.dev/fleet": "pileup"}
        self.count = {name: counter["count"] for name, counter in counters.items()}
        self.capacity = {name: counter["capacity"] for name, counter in counters.items()}
        self.on_their_way = 0
        self.since = cluster.now  # Of being created, or of being empty.
        self.window_start = cluster.now

    def matches(self, selector):
        if self.state != selector.get("gameServerState", "Ready"):
            return False
        for name, wanted in selector.get("counters", {}).items():
            if (self.count[name] < wanted.get("minCount", 0)
                    or self.capacity[name] - self.count[name] < wanted.get("minAvailable", 0)):
                return False
        return selector["matchLabels"].items() <= self.labels.items() and all(
            {"DoesNotExist": False, "Exists": True}[rule["operator"]]
            == (rule["key"] in self.labels)
            for rule in selector.get("matchExpressions", []))


class Cluster:
    def __init__(self):
        self.fleet, self.scaler = manifest("fleet"), manifest("autoscaler")
        self.allocation = manifest("allocation")
        self.random = random.Random(1)
        self.now = self.version = self.refused = self.turned_away = self.most_servers = 0
        self.servers = []
        self.replicas = self.fleet["replicas"]
        self.wanted = {0: self.replicas}  # For each version's GameServerSet.

    def having(self, state=None, version=None):
        return [server for server in self.servers
                if state in (None, server.state) and version in (None, server.version)]

    def players(self):
        return sum(server.count["players"] for server in self.servers)

    def allocate(self, count):
        for selector in self.allocation["selectors"]:
            if count == 0:
                return
            fullest_first = sorted((server for server in self.servers if server.matches(selector)),
                                   key=lambda server: -server.count["players"])
            for server in fullest_first:
                while count > 0 and any(map(server.matches, self.allocation["selectors"])):
                    count -= 1
                    server.state, server.since = "Allocated", self.now
                    server.on_their_way += 1
                    for name, action in self.allocation.get("counters", {}).items():
                        assert action["action"] == "Increment"
                        server.count[name] += action["amount"]
        self.refused += count

    def autoscale(self):
        policy = self.scaler["policy"]
        if policy["type"] == "Buffer":
            rule = policy["buffer"]
            self.replicas = min(rule["maxReplicas"], max(
                rule["minReplicas"], len(self.having("Allocated")) + rule["bufferSize"]))
        else:  # Only as it scales up.
            rule = policy["counter"]
            size = self.fleet["template"]["spec"]["counters"][rule["key"]]["capacity"]
            free = sum(size - server.count[rule["key"]] for server in self.servers)
            self.replicas = len(self.servers) + max(
                0, math.ceil((rule["bufferSize"] - free) / size))

    def roll(self):
        """The default rolling update: a quarter may be extra, and a quarter not Ready."""
        new, old = self.version, self.version - 1
        busy = len(self.having("Allocated", old))
        if self.wanted.get(old, 0) == 0:
            self.wanted[new] = max(0, self.replicas - busy)
            return
        if self.wanted[new] == len(self.having(version=new)):
            self.wanted[new] = max(0, min(
                self.wanted[new] + math.ceil(self.replicas / 4), self.replicas - busy))
        ready, present = len(self.having("Ready")), len(self.having(version=old))
        spare = max(1, ready // 4)
        if spare > len(self.having("Starting", new)) and self.wanted[old] == present:
            self.wanted[old] = 0 if present == busy else max(0, present - spare)

    def reconcile(self):
        for version, wanted in self.wanted.items():
            own = self.having(version=version)
            self.servers += [Server(self) for _ in range(wanted - len(own))
                             if version == self.version]
            idle = [server for server in own if server.state != "Allocated"]
            for server in idle[::-1][:max(0, len(own) - wanted)]:
                self.servers.remove(server)
            labels = self.fleet.get("allocationOverflow", {}).get("labels", {})
            for server in self.having("Allocated", version)[wanted:]:
                server.labels.update(labels)

    def play(self, server):
        """What pileup-server and its players do in one step. False once it shuts down."""
        if server.state == "Starting" and self.now - server.since >= START_S:
            server.state = "Ready"
        if server.state != "Allocated":
            return True
        players = server.count["players"]
        players -= min(players, int(players * STEP_S / STAY_S + self.random.random()))
        players += server.on_their_way
        self.turned_away += max(0, players - server.capacity["players"])
        server.count["players"], server.on_their_way = min(players, server.capacity["players"]), 0
        if not server.count.get("arriving"):
            server.window_start = self.now
        elif self.now - server.window_start >= WINDOW_S:
            server.count["arriving"], server.window_start = 0, self.now
        if players > 0:
            server.since = self.now
        return self.now - server.since < EMPTY_S

    def run(self, seconds, arrivals_per_s=0, until=lambda: False):
        for _ in range(seconds // STEP_S):
            self.now += STEP_S
            self.servers = [server for server in self.servers if self.play(server)]
            self.allocate(round(arrivals_per_s * STEP_S))
            if self.now % self.scaler["sync"]["fixedInterval"]["seconds"] == 0:
                self.autoscale()
            self.roll()
            self.reconcile()
            self.most_servers = max(self.most_servers, len(self.servers))
            if until():
                return True
        return False

    def upgrade(self):
        self.version += 1
        self.wanted[self.version] = 0


class Manifests(unittest.TestCase):
    def setUp(self):
        self.cluster = Cluster()
        self.cluster.run(60)

    def assert_all_got_in(self):
        self.assertEqual((self.cluster.refused, self.cluster.turned_away), (0, 0))

    def test_a_new_fleet_puts_its_first_players_in_one_world(self):
        for _ in range(30):
            self.cluster.allocate(1)
        self.cluster.run(STEP_S)
        self.assert_all_got_in()
        self.assertEqual([s.count["players"] for s in self.cluster.having("Allocated")], [30])

    def test_a_rush_is_refused_rather_than_sent_to_a_full_world(self):
        self.cluster.run(300, arrivals_per_s=400)
        self.assertGreater(self.cluster.refused, 0)
        self.assertEqual(self.cluster.turned_away, 0)

    def test_it_grows_to_100000_is_upgraded_and_shrinks(self):
        cluster = self.cluster
        for rate in (10, 20, 30, 40, 50):
            cluster.run(60, rate)
        self.assertTrue(cluster.run(3 * 3600, 60, until=lambda: cluster.players() >= 100_000))
        self.assert_all_got_in()
        self.assertLess(len(cluster.servers), 420)

        cluster.upgrade()
        began = cluster.now
        self.assertTrue(cluster.run(8 * 3600, 56, until=lambda: not cluster.having(version=0)))
        self.assert_all_got_in()
        self.assertGreater(cluster.players(), 95_000)
        print(f"upgraded in {(cluster.now - began) / 3600:.1f} h, "
              f"with at most {cluster.most_servers} servers")

        self.assertTrue(cluster.run(10 * 3600, until=lambda: len(cluster.servers) == 10))

    def test_nodes_can_be_drained_and_a_round_can_end_first(self):
        game_server = self.cluster.fleet["template"]["spec"]
        self.assertIn(game_server.get("eviction", {}).get("safe", "Never"), ("Always", "OnUpgrade"))
        pod = game_server["template"]["spec"]
        settings = {entry["name"]: entry.get("value") for entry in pod["containers"][0]["env"]}
        self.assertEqual(settings["PILEUP_DRAIN_ON_STOP"], "true")
        self.assertGreater(pod["terminationGracePeriodSeconds"],
                           int(settings.get("PILEUP_DRAIN_S", 600)))
        self.assertEqual(int(settings["PILEUP_MAX_PLAYERS"]),
                         game_server["counters"]["players"]["capacity"])

    def test_the_game_and_its_page_are_published_under_one_number(self):
        [port] = self.cluster.fleet["template"]["spec"]["ports"]
        self.assertEqual((port["containerPort"], port["protocol"]), (7454, "TCPUDP"))
        *_, service = yaml.safe_load_all((FOLDER / "../kubernetes/deployment.yaml").read_text())
        self.assertEqual({(each["port"], each["protocol"]) for each in service["spec"]["ports"]},
                         {(7454, "UDP"), (7454, "TCP")})


class TheModelFindsFaults(unittest.TestCase):
    def test_an_autoscaler_that_counts_free_seats_stops_growing(self):
        cluster = Cluster()
        cluster.scaler["policy"] = {
            "type": "Counter", "counter": {"key": "players", "bufferSize": 500}}
        cluster.run(3600, 20)
        self.assertLess(cluster.players(), 15_000)

    def test_without_the_overflow_label_old_servers_stay(self):
        cluster = Cluster()
        del cluster.fleet["allocationOverflow"]
        cluster.run(1800, 1)
        cluster.upgrade()
        self.assertFalse(cluster.run(8 * 3600, 1, until=lambda: not cluster.having(version=0)))


if __name__ == "__main__":
    unittest.main()

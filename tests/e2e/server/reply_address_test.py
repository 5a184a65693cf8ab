#!/usr/bin/env python3
"""A server with several addresses must answer from the one that was asked.

The server and the players each get a network namespace of their own, joined by one link. The
players are behind a firewall: a connected socket, which takes replies from one address alone.

usage: reply_address_test.py BIN_FOLDER
"""

import os
import select
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

SKIPPED = 77
PORT = 7454
SERVER_ADDRESSES = ["192.0.2.1/24", "192.0.2.2/24", "2001:db8::1/64", "2001:db8::2/64",
                    "fe80::1/64"]
PLAYER_ADDRESSES = ["192.0.2.9/24", "2001:db8::9/64", "fe80::9/64"]
FLOATING = "198.51.100.7"  # On the server's loopback, and routed to it.
STATUS_QUESTION = (b"\x06PLUP\x01" + bytes(8)).ljust(256, b"\0")


def ip(commands, inside=()):
    subprocess.run([*inside, "ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


def bring_up(link, addresses):
    return ["link set lo up", f"link set {link} up"] + [
        f"address add {address} dev {link}" + (" nodad" if ":" in address else "")
        for address in addresses]


def start(stack, command, **options):
    process = subprocess.Popen(command, **options)
    stack.callback(process.wait)
    stack.callback(process.terminate)
    return process


def firewall_to(host):
    family, _, _, _, address = socket.getaddrinfo(host, PORT, type=socket.SOCK_DGRAM)[0]
    outside = socket.socket(family, socket.SOCK_DGRAM)
    outside.connect(address)
    return outside


def answers_status(outside, ask):
    for _ in range(20):
        ask(STATUS_QUESTION)
        if select.select([outside], [], [], 0.5)[0]:
            return outside.recv(1500)[0] == 7
    return False


def bot_stays(stack, programs, outside):
    inside = stack.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
    inside.bind(("127.0.0.1", 0))
    bot = start(stack, [programs / "pileup-bots", "--count=1", "--duration=0.2",
                        f"--connect=127.0.0.1:{inside.getsockname()[1]}"],
                stdout=subprocess.DEVNULL)
    player, deadline = None, time.monotonic() + 60
    while bot.poll() is None and time.monotonic() < deadline:
        for ready in select.select([inside, outside], [], [], 0.1)[0]:
            data, sender = ready.recvfrom(1500)
            if ready is inside:
                player = sender
                outside.send(data)
            elif player:
                inside.sendto(data, player)
    return bot.poll() == 0


def try_server(stack, programs, bind, hosts):
    folder = stack.enter_context(tempfile.TemporaryDirectory())
    server = start(stack, ["unshare", "--net", "sh", "-c", 'echo; read -r go; exec "$@"', "sh",
                           programs / "pileup-server", "playground", f"--bind={bind}",
                           f"--port={PORT}", "--admin-port=0", f"--data={folder}"],
                   stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    server.stdout.readline()
    ip([f"link add near type veth peer name far netns {server.pid}"])
    stack.callback(ip, ["link delete near"])
    ip(bring_up("far", SERVER_ADDRESSES) + [f"address add {FLOATING}/32 dev lo"],
       inside=["nsenter", "--net", f"--target={server.pid}"])
    ip(bring_up("near", PLAYER_ADDRESSES) + [f"route add {FLOATING} via 192.0.2.1"])
    server.stdin.close()
    assert any(b"listening on" in line for line in server.stdout), "it did not start"

    for host in hosts:
        with firewall_to(host) as outside:
            assert answers_status(outside, outside.send), f"no status from {host}"
        with firewall_to(host) as outside:
            assert bot_stays(stack, programs, outside), f"no game with {host}"
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as lan:
        lan.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        assert answers_status(lan, lambda data: lan.sendto(data, ("192.0.2.255", PORT))), "no LAN"


def main():
    if "--inside" not in sys.argv:
        unshare = ["unshare", "--net"] + (["--map-root-user"] if os.geteuid() != 0 else [])
        if subprocess.run(unshare + ["ip", "link", "add", "type", "veth"]).returncode != 0:
            print("skipped: this needs iproute2, and leave to make network namespaces")
            return 1 if os.environ.get("CI") else SKIPPED
        return subprocess.run(unshare + [sys.executable, *sys.argv, "--inside"]).returncode

    over_ipv6 = ["2001:db8::1", "2001:db8::2", "fe80::1%near"]
    for bind, hosts in ("::", ["192.0.2.2", FLOATING, *over_ipv6]), ("0.0.0.0", ["192.0.2.2"]):
        with ExitStack() as stack:
            try_server(stack, Path(sys.argv[1]), bind, hosts)
    return 0


if __name__ == "__main__":
    sys.exit(main())

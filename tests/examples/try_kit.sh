#!/usr/bin/env bash
# Installs a build's kit and server, builds the installed examples against that alone, and runs them.
# usage: try_kit.sh BUILD_FOLDER
set -euo pipefail
work=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server" || true; rm -rf "$work"' EXIT
fail() { echo "FAILED: $*" >&2 && exit 1; }

for component in dev server; do
  cmake --install "$1" --component $component --prefix "$work/staged" >/dev/null
done
mv "$work/staged" "$work/prefix" # Nothing may remember where it was installed.
cd "$work"

grep -q -- '\\-\\-max\\-players' prefix/share/man/man6/pileup-server.6 || fail "the man page lacks flags"

# Each installed header must find what it includes.
grep -rhoP '#include "\K[^"]+' prefix/include | sort -u | while read -r header; do
  [[ -f prefix/include/$header ]] || fail "$header is included but not installed"
done

cmake -S prefix/share/doc/pileup-dev/examples -B build -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix" \
  --log-level=WARNING
cmake --build build --parallel 1

build/example-world | tee world.log
grep -q '^1 s: .* top crate is 2.5 m up' world.log || fail "the stack did not stand"
grep -q '^6 s: .* top crate is [01]\.[0-9] m up' world.log || fail "the car did not topple it"

# usage: serve READY_TEXT COMMAND...; sets `port`.
serve() {
  : >server.log
  "${@:2}" >server.log 2>&1 &
  server=$!
  until port=$(sed -n "s/.*$1 .*://p" server.log) && [[ -n $port ]]; do
    kill -0 $server || fail "$(cat server.log)"
    sleep 0.1
  done
}
stop() {
  kill "$server"
  wait "$server" || fail "the server did not stop cleanly"
  server=
}

serve "listening on" prefix/bin/pileup-server --bind 127.0.0.1 --port 0 --admin-port 0 --data data
build/example-bot "127.0.0.1:$port" 3 | grep '^drove [1-9]' || fail "the bot did not drive"
stop

serve "listening on" build/example-football football --bind 127.0.0.1 --port 0 --admin-port 0 \
  --data data
build/example-football admin --data data status | grep -q football || fail "its admin port is missing"
build/example-bot "127.0.0.1:$port" 1 || fail "the bot could not join the football server"
stop

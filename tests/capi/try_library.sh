#!/usr/bin/env bash
# Installs libpileup.so, and uses it from C and Python as an engine would, against a real server.
# usage: try_library.sh BUILD_FOLDER
set -euo pipefail
build=$(realpath "$1")
source=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server" || true; rm -rf "$work"' EXIT
fail() { echo "FAILED: $*" >&2 && exit 1; }

cmake --install "$build/capi" --prefix "$work/staged" >/dev/null
mv "$work/staged" "$work/prefix" # Nothing may remember where it was installed.
cd "$work"
library=$(find "$work/prefix" -name libpileup.so)
LD_LIBRARY_PATH=$(dirname "$library")
export LD_LIBRARY_PATH

# It exports just what the header declares, and takes nothing from a program's ENet.
diff <(nm -D --defined-only --format=just-symbols "$library" | sort) \
  <(grep -oP '^\w[^(]*\b\Kpileup_\w+(?=\()' prefix/include/pileup/pileup.h | sort) ||
  fail "the symbols and the header differ"
if nm -D "$library" | grep enet_; then fail "add these to capi/enet/loader.cpp"; fi
protoc -Iprefix/share/pileup/proto --python_out=. session.proto level.proto

compile() {
  "${CC:-cc}" -std=c99 -pedantic -Wall -Wextra -Werror -Iprefix/include "$@" \
    -L"$LD_LIBRARY_PATH" -lpileup -lm
}
compile "$source/examples/c/main.c" -o example
compile "$source/tests/capi/own_enet.c" -lenet -o own_enet

awk 'BEGIN { print "x,y,w_right,w_left"
  for (i = 0; i < 60; i++) print 55 * cos(i / 9.5493) "," 35 * sin(i / 9.5493) ",7,7" }' >oval.csv
: >server.log
"$build/bin/pileup-server" oval.csv --mode sandbox --bind 127.0.0.1 --port 0 --admin-port 0 \
  --data data >server.log 2>&1 &
server=$!
until address=$(sed -n 's/.*listening on //p' server.log) && [[ -n $address ]]; do
  kill -0 $server || fail "$(cat server.log)"
  sleep 0.1
done

./example "$address" | tee example.log
grep -q ': [1-9][0-9]* m/s after two seconds, and the same' example.log || fail "the world is wrong"
grep -q '^C: Hello from C' example.log || fail "its chat did not come back"
grep -q '^reached [1-9]' example.log || fail "the C client did not drive"
./own_enet "$address" || fail "it does not work beside a program's own ENet"
timeout 300 python3 "$source/examples/python/lap.py" "$address" | grep '^lapped in [1-9]' ||
  fail "the Python bot did not lap"

#!/usr/bin/env bash
# Makes the tables that the browser tests use, in DIR/tables. CHOMPTB names the program.
set -euo pipefail
cd "$1"

generate() {
    "$CHOMPTB" generate --dir tables "$@" >/dev/null
}

printf '1,2,3,4\n4,5,6,1\n2,9,1,3\n' >small.csv
printf '12345,-23456,31234\n45678,51234,-16789\n' >wide.csv
printf '9007199254740993,2\n4,6\n' >huge.csv
generate 3x4 --rules weighted:small.csv
generate 2x3 --rules weighted:wide.csv
generate 2x2 --rules weighted:huge.csv
for rules in crosses bounded:2 skew:2,1; do
    generate 4x5 --rules "$rules"
done
generate 2x60
# These two are large enough for the site to read them by ranges.
generate 16x16 --kinds outcome
generate 12x12 --kinds grundy --codec zstd

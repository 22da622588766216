#!/usr/bin/env bash
# Lints and type-checks the page, and plays it in browsers against both of its back ends.
# Usage: tools/web/check.sh [FLAG...], after `.ci/install`. The flags are for `node --test`.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export PATH=$PWD/tools/web/node_modules/.bin:$PATH

eslint --config tools/web/eslint.config.js src/serve/page tools/web
tsc --project tools/web/tsconfig.json
tsc --project tools/web/tsconfig.worker.json

# This is the build of the program that `cargo test` makes, so after that it takes no time.
cargo test --locked --no-run --quiet
export CHOMPTB=$PWD/target/debug/chomptb WORK=$work
tools/web/tests/tables.sh "$work"
.ci/cross tools/web/build.sh "$work/bare"
.ci/cross tools/web/build.sh "$work/site" "$work"/tables/*.chomp

# One of the tests runs build.sh too, and must find the module that was built above.
.ci/cross node --test --test-reporter=spec "$@" tools/web/tests/all.test.js

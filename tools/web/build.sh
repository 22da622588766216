#!/usr/bin/env bash
# Writes the page as a static site that needs no server, with some tables beside it.
# Usage: tools/web/build.sh DIR [TABLE...]
# A TABLE is a file, which is copied, or the URL of one on another host, which stays there.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
target=wasm32-unknown-unknown

fail() {
    printf 'error: %s\n' "$1" >&2
    exit 2
}

[[ $# -ge 1 && $1 != -* ]] || fail "usage: tools/web/build.sh DIR [TABLE...]"
dir=$1
shift
[[ ! -f $dir ]] || fail "$dir is a file; name the site's folder first, and then the tables"
[[ ! -e $dir || -f $dir/chomptb.wasm || -z $(ls -A "$dir") ]] ||
    fail "$dir has files that are not a site's; name a new or empty folder"

is_url() {
    [[ $1 == http://* || $1 == https://* ]]
}

is_table() {
    cmp -s <(head -c 8) <(printf '\x89CHOMP\r\n')
}

listing=
for table in "$@"; do
    name=${table##*/}
    url=
    if is_url "$table"; then
        name=${table%%[?#]*}
        name=${name##*/}
        url=", \"url\": \"$table\""
        [[ $table != *[\"\\[:space:][:cntrl:]]* ]] || fail "percent-encode the spaces, quotes and backslashes of $table"
        headers=$(curl --fail --silent --show-error --location --globoff --max-time 60 --head "$table") ||
            fail "cannot fetch $table; upload the table first"
        bytes=$(awk 'tolower($1) == "content-length:" { size = $2 } END { print size }' <<<"${headers//$'\r'/}")
        is_table < <(curl --silent --location --globoff --max-time 60 --range 0-7 "$table") ||
            fail "$table is not a table; give the address of the file itself"
        [[ $bytes =~ ^[1-9][0-9]*$ ]] || fail "the host of $table does not give its size; put it on another"
    else
        [[ -f $table ]] || fail "$table is no file; name each table, as in tables/*.chomp"
        is_table <"$table" || fail "$table is not a table"
        bytes=$(($(wc -c <"$table")))
    fi
    [[ $name != *[\"\\[:cntrl:]]* ]] || fail "rename $table without quotes or backslashes"
    [[ $listing != *"\"name\": \"$name\""* ]] || fail "two tables are named $name; rename one"
    listing+="${listing:+,}"$'\n'"  {\"name\": \"$name\", \"bytes\": $bytes$url}"
done

[[ -d $(rustc --print target-libdir --target $target) ]] ||
    fail "this Rust has no WebAssembly target; run: rustup target add $target"
package=(--manifest-path "$here/Cargo.toml" --locked --target "$target")
built=${CARGO_TARGET_DIR:-$root/target}
cargo build "${package[@]}" --profile web --target-dir "$built" \
    --config "target.$target.rustflags = ['-Ctarget-feature=+simd128']"

notices=$("$here/licences.sh" "${package[@]}")

mkdir -p "$dir"
cp "$built/$target/web/chomptb_web.wasm" "$dir/chomptb.wasm"
cp "$root"/src/serve/page/* "$dir"
# These bring a backend.js of their own, in place of the server's.
cp "$here"/site/*.js "$dir"
printf '%s\n' "$notices" >"$dir/licences.txt"
for table in "$@"; do
    is_url "$table" && continue
    mkdir -p "$dir/tables"
    [[ $table -ef $dir/tables/${table##*/} ]] || cp -- "$table" "$dir/tables"
done
printf '[%s\n]\n' "$listing" >"$dir/tables.json"
printf 'wrote the site to %s; put that folder on a static host\n' "$dir" >&2

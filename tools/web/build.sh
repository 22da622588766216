#!/usr/bin/env bash
# Writes the page as a static site that needs no server, with some tables beside it.
# Usage: tools/web/build.sh DIR [TABLE...]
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

listing=
for table in "$@"; do
    name=${table##*/}
    [[ -f $table ]] || fail "$table is no file; name each table, as in tables/*.chomp"
    cmp -s <(head -c 8 "$table") <(printf '\x89CHOMP\r\n') || fail "$table is not a table"
    [[ $name != *[\"\\[:cntrl:]]* ]] || fail "rename $table without quotes or backslashes"
    [[ $listing != *"\"name\": \"$name\""* ]] || fail "two tables are named $name; rename one"
    listing+="${listing:+,}"$'\n'"  {\"name\": \"$name\", \"bytes\": $(($(wc -c <"$table")))}"
done

[[ -d $(rustc --print target-libdir --target $target) ]] ||
    fail "this Rust has no WebAssembly target; run: rustup target add $target"
package=(--manifest-path "$here/Cargo.toml" --locked --target "$target")
built=${CARGO_TARGET_DIR:-$root/target}
cargo build "${package[@]}" --profile web --target-dir "$built" \
    --config "target.$target.rustflags = ['-Ctarget-feature=+simd128']"

# The site hands out the code of these crates, so it must carry their notices.
licences() {
    cat "$root/LICENSE"
    cargo tree "${package[@]}" --edges normal,no-proc-macro --prefix none --no-dedupe --format '{p} {l}' |
        grep -v '^chomptb' | sort -u | while read -r crate version licence; do
        printf '\n==== %s %s: %s\n\n' "$crate" "$version" "$licence"
        for text in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$crate-${version#v}"/LICENSE{-MIT*,*}; do
            if [[ -f $text ]]; then cat "$text" && break; fi
        done
    done
}

mkdir -p "$dir"
cp "$built/$target/web/chomptb_web.wasm" "$dir/chomptb.wasm"
cp "$root"/src/serve/page/* "$dir"
# These bring a backend.js of their own, in place of the server's.
cp "$here"/site/*.js "$dir"
licences >"$dir/licences.txt"
for table in "$@"; do
    mkdir -p "$dir/tables"
    [[ $table -ef $dir/tables/${table##*/} ]] || cp -- "$table" "$dir/tables"
done
printf '[%s\n]\n' "$listing" >"$dir/tables.json"
printf 'wrote the site to %s; serve that folder from any static host\n' "$dir" >&2

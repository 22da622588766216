#!/usr/bin/env bash
# Prints the notices of all the code in the site's module, which the site must carry.
# Usage: tools/web/licences.sh FLAG..., where the flags choose the package and target for Cargo.
set -euo pipefail
shopt -s nullglob nocaseglob
root=$(cd "$(dirname "$0")/../.." && pwd)

# The terms of the MIT licence, without our own copyright line.
mit_terms() {
    sed -n '/^Permission is hereby granted/,$p' "$root/LICENSE"
}

cat "$root/LICENSE"
printf '\n==== The Rust standard library: MIT OR Apache-2.0\n\nCopyright (c) The Rust Project Contributors\n\n'
mit_terms

cargo tree "$@" --edges normal,no-proc-macro --prefix none --no-dedupe --format '{p} {l}' |
    grep -v '^chomptb' | sort -u | while read -r crate version licence; do
    printf '\n==== %s %s: %s\n\n' "$crate" "$version" "$licence"
    folders=("${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$crate-${version#v}"/)
    cd "${folders[0]:?cannot find the source of $crate; build without vendored crates}"
    texts=(LICEN[CS]E* COPYING*)
    # Where there is a choice, one of the short licences serves. Otherwise all of them hold.
    short=(LICEN[CS]E?MIT* LICEN[CS]E?BOOST*)
    if [[ $licence != *AND* && ${#short[@]} -gt 0 ]]; then texts=("${short[0]}"); fi
    if [[ ${#texts[@]} -gt 0 ]]; then
        cat "${texts[@]}" COPYRIGHT* NOTICE*
    elif [[ $licence == *MIT* && $licence != *AND* ]]; then
        printf 'Copyright (c) the authors of %s. Its package has no licence file, and names these terms.\n\n' "$crate"
        mit_terms
    else
        printf 'error: %s has no licence file to hand out with it\n' "$crate" >&2
        exit 1
    fi
done

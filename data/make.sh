#!/usr/bin/env bash
# Makes the CSV files beside it, with `chomptb` on the path. The tables go where CHOMPTB_DIR says.
set -euo pipefail
out=$(dirname "$0")

chomptb generate 23x23 --kinds outcome --half
chomptb generate 17x17 --kinds grundy
chomptb generate cells:140 --kinds outcome --memory 4GB
chomptb generate cells:100 --kinds grundy
chomptb verify --deep --sample 100000

chomptb openings 23x23 --format csv >"$out/openings.csv"
chomptb census 23x23 --format csv >"$out/p-positions.csv"
chomptb family rxc --for r=1..17 --for c=1..17 --format csv |
    cut -d, -f1,2,5 | sed '1s/.*/rows,cols,grundy/' >"$out/grundy.csv"
chomptb census cells:140 --format csv | cut -d, -f1-3 >"$out/cells.csv"
chomptb census cells:100 --by cells,grundy --format csv >"$out/cells-grundy.csv"
chomptb census cells:100 --by cells,winning-moves --format csv >"$out/cells-winning-moves.csv"

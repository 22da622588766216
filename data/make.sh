#!/usr/bin/env bash
# Makes the results in this folder, in parts. It needs `chomptb` on the path.
set -euo pipefail
data=$(dirname "$0")

usage() {
    cat <<'END'
Usage: make.sh [--small] [--out DIR] PART...

Part                  Makes                                      Core-minutes   Disk
squares               Openings and counts of each box to 23x23             53  21 GB
grundy                Grundy values of each rectangle to 19x19             31  47 GB
extremes              Longest games and most winning bites to 16x16         1 400 MB
three-rows            periods.csv, and five b-files                        14  60 MB
three-rows-grundy     The b-file of A069001                                12   7 GB
cells                 Outcomes and winning bites, by cells                 19   2 GB
cells-grundy          Grundy values, by cells                               2   2 GB
atlas-3 ... atlas-6   Openings with that many rows               up to 2 each   3 GB
atlas-7 ... atlas-19  The same                                   5 to 13 each   7 GB
hunt-10               Openings to 10x73                                    47  14 GB
hunt-11               Openings to 11x60                                    36  13 GB
confirm               A second route for three openings or more             1
picture               openings.svg
all                   Each of those in turn                               310  47 GB

The times are from recent x86-64 servers, with 9 to 16 GB of memory for each part.

--small      Make only the first few lines of each file, in seconds. It needs --out.
--out DIR    Write there, and not over the files in this folder.

A part's tables go in a folder of their own under CHOMPTB_DIR, or ./tables, and are deleted once it
has succeeded; until then it resumes. GENERATE_FLAGS, such as "--memory 4GB", go to each `generate`.
END
}

# The columns of the atlas for each number of rows. From 20 rows on, `squares` reaches as far.
widths=([3]=100000 2238 657 298 172 115 84 66 55 47 41 36 33 30 28 26 24)
# How much further the hunt goes, where several openings lie thickest.
hunted=([10]=73 [11]=60)

# Prints its first argument, or under --small its second.
size() {
    if $small; then echo "$2"; else echo "$1"; fi
}

generate() {
    # shellcheck disable=SC2086 # There may be several flags.
    chomptb generate "$@" ${GENERATE_FLAGS-} >&2
    chomptb verify --deep --sample "$(size 2000 100)" >&2
}

# Stages a file from the standard input. It replaces the old one only once its whole part has
# succeeded, as the command that feeds it may yet fail.
save() {
    cat >"$staged/$1"
    test -s "$staged/$1"
}

# Saves the standard input as the b-file of an OEIS sequence, under its credit and its source.
save_bfile() {
    {
        awk -F'\t' -v sequence="$1" '$1 == sequence {
            print "# " $1 ": " $2
            print "# Published in the OEIS (oeis.org, CC BY-SA 4.0) to n = " $3 ", by " $5 "."
            print "# Compared with the published terms to n = " $4 "."
        }' "$data/oeis/sources.tsv"
        echo "# From: $2"
        cat
    } | save "oeis/b${1#A}.txt"
}

# Saves the b-file of an OEIS sequence from a command of `chomptb`.
bfile() {
    chomptb "${@:2}" --format bfile | save_bfile "$1" "chomptb ${*:2} --format bfile"
}

# Replaces the lines of openings.csv that meet an awk condition with those of a box that do.
# Any other arguments go to `chomptb openings`.
openings() {
    local box=$1 wanted=$2 found old=$out/openings.csv
    found=$(chomptb openings "$box" "${@:3}" --format csv)
    test -f "$old" || old=/dev/null
    {
        head -n 1 <<<"$found"
        # The boards to 22x22 come first, and both ways up.
        { awk -F, "NR > 1 && !($wanted)" "$old" && awk -F, "NR > 1 && ($wanted)" <<<"$found"; } |
            awk -F, '{ past = $1 > 22 || $2 > 22 } !past || $1 <= $2 { print past "," $0 }' |
            sort -s -t, -k1,1n -k2,2n -k3,3n | cut -d, -f2-
    } | save openings.csv
}

squares() {
    local box
    box=$(size 23x23 14x14)
    generate "$box" --kinds outcome --half
    openings "$box" "\$2 <= 23"
    chomptb census "$box" --format csv | save p-positions.csv
}

# Finds the openings of the boards with so many rows, past one number of columns and up to another.
sweep() {
    local box=$1x$3 wanted="\$1 == $1 && \$2 > $2 && \$2 <= $3"
    if (($1 == 3)); then
        openings "$box" "$wanted" --solve
    else
        generate "$box" --kinds outcome
        openings "$box" "$wanted"
    fi
}

atlas() {
    # With many rows even 24 columns take minutes, so the small end is among the boards of `squares`.
    sweep "$1" "$(size 23 $(($1 < 9 ? 23 : 0)))" "$(size "${widths[$1]}" $(($1 < 9 ? 30 : 8)))"
}

hunt() {
    sweep "$1" "$(size "${widths[$1]}" 24)" "$(size "${hunted[$1]}" 25)"
}

# Solves what each bite leaves of the boards with three openings or more. That uses no table, and
# another domain: the diagrams inside the position.
confirm() {
    local several rows cols row col leaves outcome
    several=$(awk -F, -v least="$(size 3 2)" -v cells="$(size 100000 140)" '
        NR == FNR { bites[$1, $2]++; next }
        bites[$1, $2] >= least && $1 <= $2 && $1 * $2 <= cells' "$out/openings.csv" "$out/openings.csv")
    while IFS=, read -r rows cols row col leaves; do
        outcome=$(chomptb solve "$leaves" --kinds outcome --format json | grep -o '"outcome":"."')
        echo "${rows}x$cols ($row,$col) leaves $outcome"
        [[ $outcome == '"outcome":"P"' ]]
    done <<<"$several"
}

picture() {
    awk -F, -f "$data/picture.awk" "$out/openings.csv" | save openings.svg
}

grundy() {
    local side
    side=$(size 19 12)
    generate "${side}x$side" --kinds grundy --half
    chomptb family rxc --for "r=1..$side" --for "c=1..$side" --format csv |
        cut -d, -f1,2,5 | sed '1s/.*/rows,cols,grundy/' | save grundy.csv
    bfile A225366 family nxn --for "n=1..$side"
}

# Prints the positions with the greatest value of a field, in each square up to a side.
greatest() {
    local side
    echo "side,${1/-/_},position"
    for ((side = 1; side <= $2; side++)); do
        chomptb list "${side}x$side" --max "$1" --format csv | awk -F, -v side="$side" 'NR > 1 {
            rows = $1
            for (row = 2; row < NF && $row > 0; row++) rows = rows " " $row
            print side "," $NF "," rows
        }'
    done
}

extremes() {
    local side
    side=$(size 16 8)
    generate "${side}x$side" --kinds outcome,length
    greatest length "$side" | save longest-games.csv
    greatest winning-moves "$side" | save most-winning-moves.csv
}

three-rows() {
    local last terms csv=$CHOMPTB_DIR/third-rows.csv from
    last=$(size 1000000 1000)
    # So many terms keep a b-file under 2 MB.
    terms=$(size 140000 100)
    from="chomptb periods --tails $last --format csv"
    $from >"$csv"
    awk -F, -v OFS=, 'NR == 1 || $3 > 1 { print $1, $3, $4 }' "$csv" | save periods.csv
    awk -F, 'NR > 1 && $3 > 1 { print ++n, $1 }' "$csv" | save_bfile A147983 "$from"
    awk -F, -v terms="$terms" 'NR > 1 && $1 <= terms { print $1, $8 }' "$csv" | save_bfile A029900 "$from"
    # These two go by the equal rows, of which only those up to `last` are sure to have no gap.
    awk -F, -v last="$last" '$2 == "finite" && $9 <= last { print $9, $1 }' "$csv" | sort -n >"$csv.equal"
    awk -v terms="$terms" 'NR <= terms + 1 { print NR - 1, $1 }' "$csv.equal" | save_bfile A029901 "$from"
    awk -v terms="$terms" 'NR <= terms + 1 { print NR - 1, $2 }' "$csv.equal" | save_bfile A029902 "$from"
    bfile A029899 census "3x$(size 100000 100)" --solve
}

three-rows-grundy() {
    local cols
    cols=$(size 3000 100)
    generate "3x$cols" --kinds grundy
    bfile A069001 family 3xn --for "n=1..$cols"
}

cells() {
    local cells
    cells=cells:$(size 140 60)
    generate "$cells" --kinds outcome
    chomptb census "$cells" --format csv | cut -d, -f1-3 | save cells.csv
    bfile A112470 census "$cells"
    bfile A112471 census "$cells" --outcome N
    cells=cells:$(size 100 46)
    chomptb census "$cells" --by cells,winning-moves --format csv | cut -d, -f1-3 |
        save cells-winning-moves.csv
    bfile A112472 census "$cells" --winning-moves 1
    bfile A112473 census "$cells" --winning-moves 2..
    bfile A284686 census "$cells" --by cells,winning-moves
}

cells-grundy() {
    local cells
    cells=cells:$(size 100 50)
    generate "$cells" --kinds grundy
    chomptb census "$cells" --by cells,grundy --format csv | cut -d, -f1-3 | save cells-grundy.csv
    bfile A284687 census "$cells" --grundy 1
    bfile A284688 census "$cells" --grundy 2
    bfile A284689 census "$cells" --grundy 3
    bfile A284784 census "$cells" --grundy 10
    bfile A284965 census "$cells" --grundy 1 --self-conjugate
    bfile A401278 census "$cells" --by cells,grundy
}

all=(squares grundy extremes three-rows three-rows-grundy cells cells-grundy)
for rows in "${!widths[@]}"; do all+=("atlas-$rows"); done
for rows in "${!hunted[@]}"; do all+=("hunt-$rows"); done
all+=(confirm picture)

small=false out=$data parts=() tables=${CHOMPTB_DIR:-tables}
while (($#)); do
    case $1 in
    --small) small=true ;;
    --out) out=${2:?--out needs a folder} && shift ;;
    --help) usage && exit ;;
    all) parts+=("${all[@]}") ;;
    *)
        [[ " ${all[*]} " == *" $1 "* ]] || { echo "no part is named $1; see --help" >&2 && exit 2; }
        parts+=("$1")
        ;;
    esac
    shift
done
if ((${#parts[@]} == 0)) || { $small && [[ $out -ef $data ]]; }; then
    usage >&2
    exit 2
fi

mkdir -p "$out/oeis"
# It lies beside the files, so that each is replaced by a rename.
staged=$(mktemp -d "$out/.staged.XXXXXX")
trap 'rm -r "$staged"' EXIT
mkdir "$staged/oeis"
shopt -s nullglob
for part in "${parts[@]}"; do
    export CHOMPTB_DIR=$tables/make-$part
    mkdir -p "$CHOMPTB_DIR"
    if [[ $part == *-[0-9]* ]]; then "${part%-*}" "${part#*-}"; else "$part"; fi
    for file in "$staged"/*.* "$staged"/oeis/*; do mv "$file" "$out/${file#"$staged/"}"; done
    rm -r "$CHOMPTB_DIR"
done

# Draws openings.csv as SVG: a bar for the boards that were solved with each number of rows, and a
# dot for each board with several openings. Columns are on a logarithmic scale.

function x(cols) { return 60 + 100 * log(cols / 3) }
function y(rows) { return 40 + 18 * (rows - 3) }

function text(left, base, anchor, words) {
    printf "<text x='%.1f' y='%d' text-anchor='%s'>%s</text>\n", left, base, anchor, words
}

function dot(left, middle, count) {
    printf "<circle cx='%.1f' cy='%d' %s/>\n", left, middle,
        (count == 2 ? "r='2.5' fill='#1f5fa8'" : "r='5.5' fill='none' stroke='#c8321e' stroke-width='2'")
}

NR > 1 && $1 >= 3 && $1 <= $2 {
    bites[$1, $2]++
    if ($2 > widest[$1]) widest[$1] = $2
    if ($1 > tallest) tallest = $1
}

END {
    floor = y(tallest) + 12
    printf "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1170 %d'", floor + 45
    print " font-family='sans-serif' font-size='12'>"
    print "<title>The boards with several winning openings</title>"
    print "<rect width='100%' height='100%' fill='white'/>"
    split("3 10 30 100 300 1000 3000 10000 30000 100000", ticks, " ")
    for (tick = 1; tick in ticks; tick++) {
        printf "<path d='M%.1f 28V%d' stroke='#eee'/>\n", x(ticks[tick]), floor
        text(x(ticks[tick]), floor + 14, "middle", ticks[tick])
    }
    text(585, floor + 34, "middle", "columns")
    text(36, 22, "end", "rows")
    for (rows = 3; rows <= tallest; rows++) {
        text(36, y(rows) + 4, "end", rows)
        left = x(rows - 0.5)
        right = x(widest[rows] + 0.5)
        printf "<rect x='%.1f' y='%d' width='%.1f' height='14' fill='#ddd'/>\n", left, y(rows) - 7, right - left
        text(right + 8, y(rows) + 4, "start", widest[rows])
        for (cols = rows; cols <= widest[rows]; cols++)
            if (bites[rows, cols] > 1) dot(x(cols), y(rows), bites[rows, cols])
    }
    dot(700, floor - 60, 2)
    text(712, floor - 56, "start", "two winning openings")
    dot(700, floor - 40, 3)
    text(712, floor - 36, "start", "three or more")
    printf "<rect x='694' y='%d' width='12' height='14' fill='#ddd'/>\n", floor - 27
    text(712, floor - 16, "start", "solved, to the columns shown")
    print "</svg>"
}

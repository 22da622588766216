/* Prints each argument's outcome, Grundy value, length and winning moves.
 * It reads the directory CHOMPTB_DIR and the rules CHOMPTB_RULES, if they are set. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "chomptb.h"

enum { CAPACITY = 256 };

static ChomptbStatus probe(const ChomptbTablebase *tables, const char *text, ChomptbError **error) {
    uint32_t rows[CAPACITY];
    ChomptbMove moves[CAPACITY];
    size_t len = 0, count = 0;
    int64_t value = 0;

    ChomptbStatus status = chomptb_parse(text, rows, CAPACITY, &len, error);
    if (!status) status = chomptb_value(tables, CHOMPTB_KIND_OUTCOME, rows, len, &value, error);
    if (!status) status = chomptb_winning_moves(tables, rows, len, moves, CAPACITY, &count, error);
    if (status) return status;

    printf("%c", value ? 'N' : 'P');
    for (uint32_t kind = CHOMPTB_KIND_GRUNDY; kind <= CHOMPTB_KIND_LENGTH; kind++) {
        if (chomptb_value(tables, kind, rows, len, &value, NULL) == CHOMPTB_STATUS_OK) {
            printf(" %" PRId64, value);
        } else {
            printf(" -");
        }
    }
    for (size_t i = 0; i < count; i++) printf(" %" PRIu32 ":%" PRIu32, moves[i].row, moves[i].col);
    printf("\n");
    return CHOMPTB_STATUS_OK;
}

int main(int argc, char **argv) {
    ChomptbTablebase *tables = NULL;
    ChomptbError *error = NULL;
    ChomptbStatus status = chomptb_open(getenv("CHOMPTB_DIR"), getenv("CHOMPTB_RULES"), &tables, &error);
    for (int i = 1; i < argc && !status; i++) status = probe(tables, argv[i], &error);
    if (status) fprintf(stderr, "%s\n", chomptb_error_message(error));
    chomptb_error_free(error);
    chomptb_close(tables);
    return (int)status;
}

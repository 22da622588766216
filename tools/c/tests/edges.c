/* Ranks, batches, and each way in which a caller can go wrong. */
#include <assert.h>
#include <string.h>

#include "chomptb.h"

int main(void) {
    ChomptbTablebase *tables = NULL;
    ChomptbError *error = NULL;
    assert(chomptb_open("no such directory", NULL, &tables, &error) == CHOMPTB_STATUS_FAILED);
    assert(tables == NULL && strstr(chomptb_error_message(error), "no such directory"));
    chomptb_error_free(error);
    assert(chomptb_open(NULL, "bounded:0", &tables, NULL) == CHOMPTB_STATUS_BAD_INPUT);
    assert(chomptb_open(NULL, NULL, NULL, NULL) == CHOMPTB_STATUS_BAD_INPUT);
    assert(chomptb_open(NULL, NULL, &tables, &error) == CHOMPTB_STATUS_OK && error == NULL);

    uint32_t rows[3] = {0};
    size_t len = 0;
    uint64_t rank = 0;
    assert(chomptb_parse("4x2", rows, 3, &len, NULL) == CHOMPTB_STATUS_TOO_SMALL && len == 4);
    assert(chomptb_parse("\xff", rows, 3, &len, NULL) == CHOMPTB_STATUS_BAD_INPUT);
    assert(chomptb_parse(NULL, rows, 3, &len, NULL) == CHOMPTB_STATUS_BAD_INPUT);
    assert(chomptb_parse("1", NULL, 3, &len, NULL) == CHOMPTB_STATUS_BAD_INPUT);
    assert(chomptb_unrank(2, 2, 6, rows, 3, &len, NULL) == CHOMPTB_STATUS_BAD_INPUT);
    assert(chomptb_unrank(2, 2, 4, rows, 3, &len, NULL) == CHOMPTB_STATUS_OK);
    assert(len == 2 && rows[0] == 2 && rows[1] == 1);
    assert(chomptb_rank(2, 2, rows, len, &rank, NULL) == CHOMPTB_STATUS_OK && rank == 4);

    const uint64_t ranks[] = {1, 2, 3, 4, 5};
    const int64_t expected[] = {0, 1, 1, 0, 2};
    int64_t values[5] = {0};
    assert(chomptb_values_at(tables, CHOMPTB_KIND_GRUNDY, 2, 2, ranks, 5, values, NULL) == 0);
    assert(memcmp(values, expected, sizeof values) == 0);
    assert(chomptb_values_at(tables, CHOMPTB_KIND_GRUNDY, 2, 2, NULL, 0, NULL, NULL) == 0);

    const uint32_t wide[] = {11};
    const uint32_t poison[] = {1, 0};
    ChomptbMove best = {9, 9};
    assert(chomptb_value(tables, 1, wide, 1, values, NULL) == CHOMPTB_STATUS_NOT_COVERED);
    assert(chomptb_value(tables, 9, poison, 2, values, NULL) == CHOMPTB_STATUS_BAD_INPUT);
    assert(chomptb_value(tables, 1, NULL, 0, values, NULL) == CHOMPTB_STATUS_BAD_INPUT);
    assert(chomptb_value(NULL, 1, poison, 2, values, NULL) == CHOMPTB_STATUS_BAD_INPUT);
    assert(chomptb_best_move(tables, poison, 2, &best, NULL) == 0 && best.row == 0);
    assert(chomptb_best_move(tables, rows, 2, &best, NULL) == 0 && best.row == 1 && best.col == 2);

    chomptb_close(tables);

    ChomptbStatus (*const openers[])(const char *, const char *, ChomptbTablebase **, ChomptbError **) = {
        chomptb_open, chomptb_open_mapped, chomptb_open_unmapped};
    for (size_t i = 0; i < 3; i++) {
        assert(openers[i]("no such directory", NULL, &tables, NULL) == 1 && tables == NULL);
        assert(openers[i]("../../tests/fixtures/v1", "crosses", &tables, NULL) == 0);
        assert(chomptb_value(tables, CHOMPTB_KIND_OUTCOME, poison, 2, values, NULL) == 0);
        assert(values[0] == 0);
        chomptb_close(tables);
    }
    chomptb_close(NULL);
    chomptb_error_free(NULL);
    return 0;
}

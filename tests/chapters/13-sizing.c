/* Chapter 13: threads follow the load, and a queue must fit the client's time-out. */
#include "harness/harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define experiment(title) printed_by("13-sizing", title)

/* The nth number after the first appearance of a row's label, counting from 1. */
static double cell(const char *table, const char *label, int column)
{
    const char *at = strstr(table, label);
    double value = NAN;

    assert_non_null(at);
    for (at += strlen(label); column > 0; column--) {
        char *end;

        value = strtod(at + strcspn(at, "0123456789"), &end);
        at = end;
    }
    return value;
}

TEST(the_load_is_the_floor_and_a_slow_spell_finds_the_maximum)
{
    const char *table = experiment("How many threads");

    assert_in_range(cell(table, "\n      8 ", 1), 55, 62);
    assert_true(cell(table, "\n     32 ", 1) == 0);
    assert_in_range(cell(table, "\n    200 ", 3), 20, 50);
    assert_true(cell(table, "\n    200 ", 4) == 200);
}

TEST(the_formulas_agree_with_the_simulation)
{
    const char *table = experiment("Spare threads");
    const char *const rows[] = {" 21 ", " 22 ", " 24 "};

    for (size_t i = 0; i < 3; i++) {
        assert_true(fabs(cell(table, rows[i], 2) - cell(table, rows[i], 3)) < 0.5);
        assert_true(fabs(cell(table, rows[i], 4) / cell(table, rows[i], 5) - 1) < 0.15);
    }
}

TEST(a_backlog_outlasts_the_load_and_goes_stale)
{
    const char *after = experiment("After the load"), *stale = experiment("Stale work");

    assert_in_range(cell(after, "unbounded", 4), 30, 36);
    assert_in_range(cell(after, "\n200 ", 4), 5, 10);
    assert_true(cell(stale, "unbounded queue", 2) == 300);
    assert_true(cell(stale, "unbounded queue", 3) == 0);
    assert_true(cell(stale, "queue of 8", 3) > 0.95 * cell(stale, "queue of 8", 1));
    assert_true(cell(stale, "900 ms", 3) > 0.95 * cell(stale, "900 ms", 1));
}

TEST(a_retry_storm_ends_only_if_the_wait_fits_the_time_out)
{
    const char *table = experiment("A retry storm");

    assert_true(cell(table, "no retries", 2) > 90);
    assert_true(cell(table, "4 attempts", 2) == 0);
    assert_true(cell(table, "with jitter", 2) == 0);
    assert_true(cell(table, "queue of 64", 2) == 0);
    assert_true(cell(table, "queue of 16", 2) > 90);
    assert_true(cell(table, "150 ms", 2) > 90);
}

int main(void)
{
    const struct CMUnitTest chapter_13[] = {
        WATCHED(the_load_is_the_floor_and_a_slow_spell_finds_the_maximum),
        WATCHED(the_formulas_agree_with_the_simulation),
        WATCHED(a_backlog_outlasts_the_load_and_goes_stale),
        WATCHED(a_retry_storm_ends_only_if_the_wait_fits_the_time_out),
    };
    return cmocka_run_group_tests(chapter_13, NULL, NULL);
}

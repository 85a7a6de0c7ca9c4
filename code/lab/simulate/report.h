/* The ways to print a comparison. Each has a file of its own. */
#ifndef LAB_SIMULATE_REPORT_H
#define LAB_SIMULATE_REPORT_H

#include "comparison.h"

void simulate_print_text(const struct comparison *comparison);
void simulate_print_json(const struct comparison *comparison);
void simulate_print_csv(const struct comparison *comparison);
void simulate_print_plot(const struct comparison *comparison);

#endif

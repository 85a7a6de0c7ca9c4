/* The sentences of poollab explain. */
#ifndef LAB_EXPLANATION_H
#define LAB_EXPLANATION_H

#include "reading.h"

void print_explanation(const struct reading *reading, const struct words *words);

#endif

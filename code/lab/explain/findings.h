/* What each pool's limits add up to. */
#ifndef EXPLAIN_FINDINGS_H
#define EXPLAIN_FINDINGS_H

#include "model.h"

/* Does to the limits what their own program would on starting: it lowers a connector's
 * core size, and refuses settings that are impossible. */
void settle_limits(struct report *report);

/* Call this last, since evidence can change a limit. */
void judge_limits(struct report *report);

#endif

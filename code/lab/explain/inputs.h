/* Reads a project's inputs, each with its format's reader, into the project's report.
 */
#ifndef EXPLAIN_INPUTS_H
#define EXPLAIN_INPUTS_H

#include "project.h"

/* Settings and code. `profiles` may be NULL. */
void read_applications(struct project *project, const char *profiles);

/* Logs, dumps and metrics. */
void read_all_evidence(struct project *project);

#endif

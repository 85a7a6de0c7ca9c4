/* Micrometer's gauges for executors, HikariCP and Tomcat, in Prometheus's text format.
 */
#ifndef EXPLAIN_METRICS_H
#define EXPLAIN_METRICS_H

#include "evidence.h"

struct metrics *metrics_create(void);
void metrics_read_line(struct evidence *evidence, const char *line);
void metrics_finish(struct evidence *evidence);

#endif

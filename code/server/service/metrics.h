/* A snapshot of the service in Prometheus's text format, version 0.0.4. */
#ifndef SERVER_METRICS_H
#define SERVER_METRICS_H

#include "service.h"

/* Writes every series every time, zeros included: Prometheus cannot see a counter rise
 * from a value that it was never shown. Fits service_config.write_metrics. */
void metrics_write(FILE *out, const struct service_snapshot *snapshot);

#endif

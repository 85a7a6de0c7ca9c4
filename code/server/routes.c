/* The paths. Two need a pool thread; the rest are answered at once, so that they still
 * work when the pool is full. */
#include "cli/parse.h"
#include "inside.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_HOLD_MS = 24 * 60 * 60 * 1000
};

static void submit_for(struct service *service, struct request *request,
                       const char *amount, size_t unit_ms)
{
    size_t units = 0;

    if (!amount || parse_count(amount, &units) || units > LONGEST_HOLD_MS / unit_ms)
        answer_fault(service, request, FAULT_BAD_PARAMETER);
    else
        submit_job(service, request, (int64_t)(units * unit_ms));
}

static void serve_work(struct service *service, struct request *request)
{
    submit_for(service, request, request->transport->parameter(request, "ms"), 1);
}

static void serve_events(struct service *service, struct request *request)
{
    const char *seconds = request->transport->parameter(request, "seconds");

    request->streaming = true;
    if (seconds)
        submit_for(service, request, seconds, MS_PER_S);
    else
        submit_job(service, request, EXECUTOR_FOREVER);
}

static void serve_metrics(struct service *service, struct request *request)
{
    if (!service->config.write_metrics) {
        answer_fault(service, request, FAULT_NOT_FOUND);
        return;
    }
    struct service_snapshot snapshot = service_snapshot(service);
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);

    snapshot.answered++; /* this request, which will have been by the time it is read */
    if (out)
        service->config.write_metrics(out, &snapshot);
    if (out && fclose(out) == 0)
        answer_ok(service, request, "text/plain; version=0.0.4; charset=utf-8", text);
    else
        answer_fault(service, request, FAULT_NO_RESOURCES);
    free(text);
}

static void serve_health(struct service *service, struct request *request)
{
    if (service->phase == PHASE_SERVING)
        answer_ok(service, request, JSON, "{\"status\": \"UP\"}\n");
    else
        answer_fault(service, request, FAULT_SHUTTING_DOWN);
}

static void serve_page(struct service *service, struct request *request)
{
    if (service->config.page)
        answer_ok(service, request, "text/html; charset=utf-8", service->config.page);
    else
        answer_fault(service, request, FAULT_NOT_FOUND);
}

static const struct route {
    const char *path;
    void (*serve)(struct service *service, struct request *request);
} routes[] = {
    {"/work", serve_work},      {"/events", serve_events}, {"/metrics", serve_metrics},
    {"/healthz", serve_health}, {"/", serve_page},         {0},
};

void service_handle(struct service *service, struct request *request)
{
    const struct route *route = routes;

    service->received++;
    request->streaming = false;
    while (route->path && strcmp(route->path, request->path) != 0)
        route++;
    if (!route->path)
        answer_fault(service, request, FAULT_NOT_FOUND);
    else if (strcmp(request->method, "GET") != 0)
        answer_fault(service, request, FAULT_METHOD_NOT_ALLOWED);
    else
        route->serve(service, request);
}

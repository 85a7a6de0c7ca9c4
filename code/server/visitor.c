#include "visitor.h"
#include "must.h"
#include "stage/stage.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct visit {
    struct visitor seen; /* first, so that a visitor is also its visit */
    struct request request;
    char method[16], path[64], name[32], value[64];
    FILE *body;
    size_t body_length;
    struct gate woken; /* stays open: only a request that must end is woken */
    atomic_bool left;
    struct visit *next;
};

static struct visit *visit_of(struct request *request)
{
    return (void *)((char *)request - offsetof(struct visit, request));
}

static const char *parameter(struct request *request, const char *name)
{
    struct visit *self = visit_of(request);

    return strcmp(name, self->name) == 0 ? self->value : NULL;
}

static bool wait_on_stage(struct request *request, int64_t ms)
{
    struct visit *self = visit_of(request);

    gate_wait_for(&self->woken, ms);
    return !self->left;
}

static void wake(struct request *request)
{
    gate_open(&visit_of(request)->woken);
}

static void receive(struct visit *self, const struct reply *reply)
{
    self->seen.status = reply->status;
    self->seen.content_type = reply->content_type;
    self->seen.retry_after_s = reply->retry_after_s;
    if (fputs(reply->body, self->body) == EOF || fflush(self->body) == EOF)
        must(EXECUTOR_NO_MEMORY);
}

static bool send_event(struct request *request, const char *event)
{
    struct visit *self = visit_of(request);

    if (self->left)
        return false;
    receive(self, &(struct reply){200, EVENT_STREAM, .body = event});
    self->seen.events++;
    return true;
}

static void finish(struct request *request, const struct reply *reply)
{
    struct visit *self = visit_of(request);

    if (self->seen.finished)
        die(EXIT_FAILURE, "%s was answered twice", self->path);
    if (reply)
        receive(self, reply);
    self->seen.finished = true;
    self->seen.finished_ms = stage_now_ms();
}

static const struct transport in_memory = {parameter, wait_on_stage, wake, send_event,
                                           finish};

struct visitor *visit_from_stage(struct venue *venue, const char *request_line)
{
    struct visit *self = must_allocate(1, sizeof *self);

    sscanf(request_line, "%15s %63[^?]?%31[^=]=%63s", self->method, self->path,
           self->name, self->value);
    self->request = (struct request){&in_memory, self->method, .path = self->path};
    self->body = open_memstream(&self->seen.body, &self->body_length);
    if (!self->body || fflush(self->body) == EOF)
        must(EXECUTOR_NO_MEMORY);
    self->next = venue->visits;
    venue->visits = self;
    service_handle(venue->service, &self->request);
    return &self->seen;
}

struct visitor *visit(struct venue *venue, const char *request_line)
{
    struct visitor *visitor = visit_from_stage(venue, request_line);

    stage_settle();
    return visitor;
}

void visitor_leave(struct visitor *visitor)
{
    struct visit *self = (struct visit *)visitor;

    self->left = true;
    wake(&self->request);
    stage_settle();
}

struct venue *venue_open(struct executor_config pool, struct service_config service)
{
    struct venue *venue = must_allocate(1, sizeof *venue);

    venue->pool = stage_create_pool(pool);
    venue->service = service_create(venue->pool, service);
    return venue;
}

void venue_advance(struct venue *venue, int64_t ms)
{
    stage_advance(ms);
    service_sweep(venue->service);
}

void venue_close(struct venue *venue)
{
    service_stop(venue->service);
    stage_settle();
    stage_destroy_pool(venue->pool);
    service_destroy(venue->service);
    for (struct visit *self = venue->visits, *next; self; self = next) {
        next = self->next;
        fclose(self->body);
        free(self->seen.body);
        free(self);
    }
    free(venue);
}

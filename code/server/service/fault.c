#include "fault.h"

const struct fault_entry fault_table[FAULT_COUNT] = {
    [FAULT_BAD_PARAMETER] = {"BAD_PARAMETER", 400,
                             "ms, seconds and count are whole numbers, and a time is "
                             "at most a day. /work and POST /load need ms."},
    [FAULT_NOT_FOUND] =
        {"NOT_FOUND", 404,
         "The paths are /, /work, /events, /load, /metrics and /healthz."},
    [FAULT_METHOD_NOT_ALLOWED] = {"METHOD_NOT_ALLOWED", 405,
                                  "Use a method that the Allow header lists."},
    [FAULT_SATURATED] = {"SERVICE_SATURATED", 503, "Every thread is busy."},
    [FAULT_EXPIRED] = {"QUEUE_TIMEOUT", 503, "No thread came free in time."},
    [FAULT_NO_RESOURCES] = {"NO_RESOURCES", 503, "Out of threads or memory."},
    [FAULT_TIMED_OUT] = {"ASYNC_TIMEOUT", 503, "The request ran out of time."},
    [FAULT_SHUTTING_DOWN] = {"SHUTTING_DOWN", 503, "The server is stopping."},
};

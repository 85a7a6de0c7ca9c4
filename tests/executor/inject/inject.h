/* Makes the library's allocations and thread starts fail. A macro sends its calls
 * here (see tests.mk); the tests' own calls go straight to libc. */
#ifndef TESTS_INJECT_H
#define TESTS_INJECT_H

#include <executor.h>

/* Starts counting afresh. `kind` is EXECUTOR_NO_MEMORY or EXECUTOR_NO_THREAD. The nth
 * call of that kind fails, and if the fault is lasting, so does each one after it. */
void inject(enum executor_status kind, size_t nth, bool lasting);

/* The kind of fault that this thread has met since it last asked, or EXECUTOR_OK. */
enum executor_status fault_met(void);

struct usage {
    size_t faults, allocations; /* attempts included */
    size_t blocks_held, threads_unjoined;
};

struct usage usage_now(void);

#endif

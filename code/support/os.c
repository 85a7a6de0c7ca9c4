#undef _XOPEN_SOURCE /* it hides ru_maxrss on macOS */
#ifdef __linux__
#define _DEFAULT_SOURCE
#endif
#include "os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    KIB = 1024
};

#ifdef __linux__

/* The second number in this file is the count of pages that are in RAM. */
long os_resident_mib(void)
{
    char line[256];
    long pages = -1;
    FILE *file = fopen("/proc/self/statm", "r");

    if (!file)
        return -1;
    if (fgets(line, sizeof line, file))
        pages = strtol(line + strcspn(line, " "), NULL, 10);
    fclose(file);
    return pages < 0 ? -1 : pages * (sysconf(_SC_PAGESIZE) / KIB) / KIB;
}

#else

long os_resident_mib(void)
{
    struct rusage usage;

    if (getrusage(RUSAGE_SELF, &usage) != 0)
        return -1;
#ifdef __APPLE__
    usage.ru_maxrss /= KIB; /* it counts bytes, where the others count KiB */
#endif
    return usage.ru_maxrss / KIB;
}

#endif

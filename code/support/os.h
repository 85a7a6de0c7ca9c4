/* What each system does in its own way. */
#ifndef SUPPORT_OS_H
#define SUPPORT_OS_H

/* How much of this process is in RAM, or on some systems the most that has been.
 * Returns -1 if the system does not say. */
long os_resident_mib(void);

#endif

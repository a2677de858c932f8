#ifndef HITRACE_COMMON_TIME_NAMESPACE_H
#define HITRACE_COMMON_TIME_NAMESPACE_H

#include <stdbool.h>
#include <stdint.h>

/* How far this process's CLOCK_BOOTTIME is ahead of the host's, as it is in a
 * time namespace. Recordings hold the host's, so that all on it agree. False if
 * there is no telling, as without /proc. */
bool hitrace__boot_clock_lead(int64_t *lead_ns);

#endif

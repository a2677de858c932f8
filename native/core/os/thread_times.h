/* What the kernel knows of how a thread of this process has spent its time. */
#ifndef HITRACE_CORE_THREAD_TIMES_H
#define HITRACE_CORE_THREAD_TIMES_H

#include <stdint.h>
#include <time.h>

/* The calling thread's, for any thread to read while that one lives. */
clockid_t hitrace__os_cpu_clock(void);
uint64_t hitrace__os_cpu_ns(clockid_t clock);

/* How long it has waited for a CPU in all, or 0 if the kernel does not say. A
 * wait is added only once it is over. */
uint64_t hitrace__os_queued_ns(uint32_t tid);

void hitrace__os_sleep(uint64_t ns);

#endif

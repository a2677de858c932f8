/* The W3C flags that a chain goes out with. They steer the tracers of other
 * services, and never what we record. */
#ifndef HITRACE_CORE_SAMPLER_H
#define HITRACE_CORE_SAMPLER_H

#include <hitrace/hitrace.h>

enum { HITRACE__W3C_SAMPLED = 0x01, HITRACE__W3C_RANDOM = 0x02 };

/* Follows OTEL_TRACES_SAMPLER and its argument, as they are at the first call.
 */
unsigned hitrace__outgoing_flags(const hitrace_context *context);

#endif

/* How the addon reaches the core's internals: through tables of functions, so
 * that the library exports none of them. */
#ifndef HITRACE_CORE_BINDING_H
#define HITRACE_CORE_BINDING_H

#include <hitrace/trace.h>
#include <stddef.h>

/* Raise this, and the key in js/support/per-thread.js, in a release that
 * changes a table, a request or the shared memory. */
enum { HITRACE__BINDING_VERSION = 2 };

#ifdef __cplusplus
extern "C"
#endif
    /* For hitrace's own addon alone. NULL if the core that this process loaded
     * first is of another version. */
    HITRACE_API const void *
    hitrace__addon_binding(const char *name, int version);

#endif

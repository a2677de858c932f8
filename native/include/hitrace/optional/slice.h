/* <hitrace/slice.h> under -DHITRACE_OPTIONAL; see forward.h. */
#ifndef HITRACE_OPTIONAL_SLICE_H
#define HITRACE_OPTIONAL_SLICE_H

#include <hitrace/optional/forward.h>

HITRACE__FORWARD_VALUE(hitrace_slice, hitrace_slice_begin, (const char *name),
                       (name))
HITRACE__FORWARD_VOID(hitrace_slice_set_string,
                      (hitrace_slice * slice, const char *key,
                       const char *value),
                      (slice, key, value))
HITRACE__FORWARD_VOID(hitrace_slice_set_int,
                      (hitrace_slice * slice, const char *key, int64_t value),
                      (slice, key, value))
HITRACE__FORWARD_VOID(hitrace_slice_set_double,
                      (hitrace_slice * slice, const char *key, double value),
                      (slice, key, value))
HITRACE__FORWARD_VOID(hitrace_slice_set_bool,
                      (hitrace_slice * slice, const char *key, bool value),
                      (slice, key, value))
HITRACE__FORWARD_VOID(hitrace_slice_set_name,
                      (hitrace_slice * slice, const char *name), (slice, name))
HITRACE__FORWARD_VOID(hitrace_slice_fail,
                      (hitrace_slice * slice, const char *message),
                      (slice, message))
HITRACE__FORWARD_VOID(hitrace_slice_end, (hitrace_slice * slice), (slice))

#endif

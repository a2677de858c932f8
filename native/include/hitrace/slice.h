/* Slices that you can hold: annotate one, and end it on any thread and in any
 * order. So fibers and coroutines use these, where markers would not nest.
 *
 * Every function is safe from any thread, but not from a signal handler, and
 * one thread at a time may use one slice. Strings are UTF-8, and are in the
 * file before the call returns. None of the calls changes errno. On NULL, or a
 * slice that is zeroed or has ended, they do nothing.
 */
#ifndef HITRACE_SLICE_H
#define HITRACE_SLICE_H

#include <hitrace/trace.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A plain value that owns nothing. Move it freely, and read none of it. */
typedef struct hitrace_slice {
  uint64_t task_id;
  uint64_t latest_ns;
  uint64_t reserved[2];
} hitrace_slice;

/* Begins a slice under the current one, in this thread's chain if it has one.
 * It does not become current. While nothing is recorded, the result is zero. */
HITRACE_API hitrace_slice hitrace_slice_begin(const char *name);

/* Each sets an attribute. The last value for a key wins, and a slice keeps 128
 * keys. A key is cut to 255 bytes, and a string to 1,024. A NULL or empty key,
 * or a NULL string, sets nothing. */
HITRACE_API void hitrace_slice_set_string(hitrace_slice *slice, const char *key,
                                          const char *value);
HITRACE_API void hitrace_slice_set_int(hitrace_slice *slice, const char *key,
                                       int64_t value);
HITRACE_API void hitrace_slice_set_double(hitrace_slice *slice, const char *key,
                                          double value);
HITRACE_API void hitrace_slice_set_bool(hitrace_slice *slice, const char *key,
                                        bool value);

HITRACE_API void hitrace_slice_set_name(hitrace_slice *slice, const char *name);

/* Marks it failed, and leaves it open. `message` can be NULL. */
HITRACE_API void hitrace_slice_fail(hitrace_slice *slice, const char *message);

/* Ends it, and zeroes `*slice`. */
HITRACE_API void hitrace_slice_end(hitrace_slice *slice);

#ifdef __cplusplus
}
#endif

#ifdef HITRACE_OPTIONAL
#include <hitrace/optional/slice.h>
#endif

#endif

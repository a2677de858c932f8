/* What hitrace adds to <hitrace/trace.h>.
 *
 * Every function is safe from any thread, but not from a signal handler. Those
 * that return int give 0, or a negative errno value; none changes errno.
 */
#ifndef HITRACE_HITRACE_H
#define HITRACE_HITRACE_H

#include <hitrace/trace.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An id, and the rest of the 128-bit trace id that it may have come with. Copy
 * it freely. All zero means no chain. Only `id` is yours to read. */
typedef struct hitrace_context {
  HiTraceId id;
  uint64_t trace_high;
  uint32_t trace_bits;
  uint32_t reserved;
} hitrace_context;

/* Returns this thread's context. */
HITRACE_API hitrace_context hitrace_context_save(void);

/* Makes `context` this thread's. Unlike OH_HiTrace_SetId(), NULL or one with no
 * chain clears the thread's id. */
HITRACE_API void hitrace_context_restore(const hitrace_context *context);

/* Ends the current chain if `id` is one of its spans, so a nested begin and end
 * leave the outer chain alone.
 *
 * Fails, and logs why, with -EINVAL for an invalid id, or -ESRCH if the thread
 * is not in that chain. */
HITRACE_API int hitrace_chain_end(const HiTraceId *id);

typedef enum hitrace_mode {
  HITRACE_MODE_FULL, /* once full, drop new events; 1 GiB by default */
  HITRACE_MODE_RING  /* once full, overwrite the oldest; 16 MiB by default */
} hitrace_mode;

/* Starts to record this process into a new file in `dir`, which is made if it
 * is missing. `size_kb` is 64 to 67,108,864, or 0 for the mode's default.
 *
 * Fails with -EALREADY if this or HITRACE_DIR has started one already, -EINVAL
 * for a bad argument, or the error that the file system gave. */
HITRACE_API int hitrace_recorder_start(const char *dir, hitrace_mode mode,
                                       size_t size_kb);

/* Stops that recording, if there is one, but not a live capture. */
HITRACE_API void hitrace_recorder_stop(void);

/* Copies what has been recorded so far into `dir`, while recording goes on.
 *
 * Fails with -ENODATA if nothing is being recorded, -EEXIST if `dir` has this
 * recording or a copy of it already, -EINVAL for a bad argument,
 * or the error that the file system gave. */
HITRACE_API int hitrace_recorder_snapshot(const char *dir);

/* Room for a W3C traceparent value and its NUL. */
#define HITRACE_TRACEPARENT_SIZE 56

/* Reads a W3C traceparent value, and stores in `*out` a new child span of the
 * sender's. hitrace_context_restore() makes it current.
 *
 * Fails with -EINVAL if the value is malformed; `*out` then has no chain. */
HITRACE_API int hitrace_traceparent_parse(const char *text,
                                          hitrace_context *out);

/* Writes a traceparent value for a new child span of the current one. While
 * recording, it also records an empty slice for the receiver to descend from.
 *
 * Fails with -ESRCH outside a chain, or -ENOBUFS if `size` is too small. */
HITRACE_API int hitrace_traceparent_format(char *out, size_t size);

#ifdef __cplusplus
}
#endif

#ifdef HITRACE_OPTIONAL
#include <hitrace/optional/hitrace.h>
#endif

#endif

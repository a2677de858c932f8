/* Async slices that have a span and a task id of their own. */
#ifndef HITRACE_CORE_SLICE_H
#define HITRACE_CORE_SLICE_H

#include "core/event/event.h"

/* Records the begin of `event`, whose name, kind (`detail`), fields and context
 * the caller has set. Returns the task id, also while recording is off. */
uint64_t hitrace__slice_open(struct hitrace__thread *self,
                             struct hitrace__event *event, bool owns_span);

/* Records the end of `event`, whose name, fields and context the caller has
 * set. */
void hitrace__slice_close(struct hitrace__thread *self,
                          struct hitrace__event *event, uint64_t task_id,
                          bool has_failed);

#endif

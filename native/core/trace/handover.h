/* Handing the id to another thread, for tasks and Node-API addons alike. */
#ifndef HITRACE_CORE_HANDOVER_H
#define HITRACE_CORE_HANDOVER_H

#include <hitrace/task.h>

#include "common/text.h"
#include "core/base/thread.h"

/* Records the link that hitrace__handover_enter() completes. */
hitrace_handover hitrace__handover_of(struct hitrace__thread *self,
                                      const hitrace_context *context);

/* What a thread goes back to. */
struct hitrace__scope {
  hitrace_context former;
  uint32_t former_state;
  /* The key of the file that a slice was begun in, else 0. */
  uint64_t slice_file;
};

struct hitrace__scope hitrace__scope_enter(struct hitrace__thread *self,
                                           const hitrace_context *context);
struct hitrace__scope hitrace__handover_enter(struct hitrace__thread *self,
                                              const hitrace_handover *handover);
void hitrace__scope_leave(struct hitrace__thread *self,
                          const struct hitrace__scope *scope);

/* A hand-over with a slice for its wait and one for its run. Whoever holds the
 * job in the queue's own terms may touch it. */
struct hitrace__job {
  hitrace_handover handover;
  /* Empty for no slices. The name of the run is the start of it. */
  struct hitrace__text waiting_name;
  uint64_t waiting_task_id;
  uint64_t waiting_since_ns;
  /* The key of the file in which the waiting slice is open, else 0. */
  uint64_t waiting_file;
};

/* The size of the `room` that a job of this name needs. */
size_t hitrace__job_room(struct hitrace__text name);
void hitrace__job_init(struct hitrace__job *job, struct hitrace__text name,
                       char *room);

/* Starts the wait, in a new child span of `parent`. */
void hitrace__job_submit(struct hitrace__thread *self, struct hitrace__job *job,
                         const hitrace_context *parent);
/* Ends the wait and starts the run. Leaving the scope does not need the job. */
struct hitrace__scope hitrace__job_start(struct hitrace__thread *self,
                                         struct hitrace__job *job);
/* Ends the wait of a job whose run is not ours to record. */
void hitrace__job_end_wait(struct hitrace__thread *self,
                           struct hitrace__job *job);
/* Ends the wait, if the job is still waiting. */
void hitrace__job_cancel(struct hitrace__thread *self,
                         struct hitrace__job *job);

#endif

/* Waits for libuv's threads, and what occupies those threads meanwhile. */
#ifndef HITRACE_CORE_POOL_H
#define HITRACE_CORE_POOL_H

#include "core/trace/handover.h"

/* Work that is queued or running there. */
struct hitrace__pool_job;

enum hitrace__pool_work {
  /* One step that can take long, such as a hash. */
  HITRACE__POOL_LONG,
  /* One step that is nearly always short, such as a stat. */
  HITRACE__POOL_SHORT,
  /* Several steps, each of which queues again, such as readFile. */
  HITRACE__POOL_STEPS,
};

/* Before Node queues work of its own. If that may have to wait, a slice records
 * for how long. NULL unless the thread's loop is watched for stalls. */
struct hitrace__pool_job *hitrace__pool_enter(struct hitrace__text name,
                                              enum hitrace__pool_work work);

/* The same for an addon's work, whose waiting slice is open already. */
struct hitrace__pool_job *hitrace__pool_enter_job(
    struct hitrace__thread *self, const struct hitrace__job *job);

/* Frees the job, which can be NULL. Node's leaves on the thread that it entered
 * on, and an addon's on any. */
void hitrace__pool_leave(struct hitrace__pool_job *job);

/* For a thread that stops before Node has called back for all its work. */
void hitrace__pool_leave_all(void);

#endif

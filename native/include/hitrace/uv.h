/* uv_queue_work() that carries the current id. */
#ifndef HITRACE_UV_H
#define HITRACE_UV_H

#include <hitrace/task.h>
#include <stdlib.h>
#include <uv.h>

/* Names that start with `hitrace__` are not for you to use. */
struct hitrace__uv_work {
  uv_work_cb work;
  uv_after_work_cb after_work;
  void *task; /* NULL once it has run */
  hitrace_context submitter;
};

/* `data` is the caller's, and uv_cancel() needs the caller's own request to be
 * the one queued. So our state goes in the last of its spare pointers. */
static inline void **hitrace__uv_slot(uv_work_t *request) {
  return &request->reserved[sizeof request->reserved / sizeof(void *) - 1];
}

static inline void hitrace__uv_call_work(void *argument) {
  uv_work_t *request = (uv_work_t *)argument;
  ((struct hitrace__uv_work *)*hitrace__uv_slot(request))->work(request);
}

static inline void hitrace__uv_on_work(uv_work_t *request) {
  struct hitrace__uv_work *state =
      (struct hitrace__uv_work *)*hitrace__uv_slot(request);
  void *task = state->task;
  state->task = NULL;
  hitrace_task_run(task);
}

static inline void hitrace__uv_on_done(uv_work_t *request, int status) {
  void *memory = *hitrace__uv_slot(request);
  const struct hitrace__uv_work state = *(struct hitrace__uv_work *)memory;
  const hitrace_context former = hitrace_context_save();
  free(memory);
  hitrace_task_discard(state.task);
  if (state.after_work == NULL) return;
  hitrace_context_restore(&state.submitter);
  state.after_work(request, status);
  hitrace_context_restore(&former);
}

/* Takes and returns what uv_queue_work() does, and uv_cancel() works as usual.
 *
 * `work` runs as a task named "uv_queue_work", in a child span, and
 * `after_work` under the id that is current now. */
static inline int hitrace_uv_queue_work(uv_loop_t *loop, uv_work_t *request,
                                        uv_work_cb work,
                                        uv_after_work_cb after_work) {
  struct hitrace__uv_work *state =
      work != NULL ? (struct hitrace__uv_work *)malloc(sizeof *state) : NULL;
  void *task = state != NULL ? hitrace_task_wrap("uv_queue_work",
                                                 hitrace__uv_call_work, request)
                             : NULL;
  int status = 0;
  if (task == NULL) {
    free(state);
    return uv_queue_work(loop, request, work, after_work);
  }
  state->work = work;
  state->after_work = after_work;
  state->task = task;
  state->submitter = hitrace_context_save();
  *hitrace__uv_slot(request) = state;
  status =
      uv_queue_work(loop, request, hitrace__uv_on_work, hitrace__uv_on_done);
  if (status != 0) {
    hitrace_task_discard(task);
    free(state);
  }
  return status;
}

#endif

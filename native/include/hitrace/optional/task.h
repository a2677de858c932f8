/* <hitrace/task.h> under -DHITRACE_OPTIONAL; see forward.h. */
#ifndef HITRACE_OPTIONAL_TASK_H
#define HITRACE_OPTIONAL_TASK_H

#include <hitrace/optional/forward.h>
#include <stdlib.h>

/* Without the core, a task must still run. */
struct hitrace__bare_task {
  void (*function)(void *);
  void *argument;
};

static inline void *hitrace_task_wrap(const char *name,
                                      void (*function)(void *),
                                      void *argument) {
  HITRACE__FIND(hitrace_task_wrap);
  if (real) return real(name, function, argument);
  const struct hitrace__bare_task bare = {function, argument};
  void *task = function ? malloc(sizeof bare) : NULL;
  return task ? memcpy(task, &bare, sizeof bare) : NULL;
}

static inline void hitrace_task_run(void *task) {
  HITRACE__FIND(hitrace_task_run);
  if (real) {
    real(task);
  } else if (task) {
    struct hitrace__bare_task bare;
    memcpy(&bare, task, sizeof bare);
    free(task);
    bare.function(bare.argument);
  }
}

static inline void hitrace_task_discard(void *task) {
  HITRACE__FIND(hitrace_task_discard);
  (real ? real : free)(task);
}

static inline int hitrace_pthread_create(pthread_t *thread,
                                         const pthread_attr_t *attributes,
                                         void *(*start)(void *),
                                         void *argument) {
  HITRACE__FIND(hitrace_pthread_create);
  return (real ? real : pthread_create)(thread, attributes, start, argument);
}

HITRACE__FORWARD_VALUE(hitrace_handover, hitrace_handover_submit, (void), ())
HITRACE__FORWARD_VALUE(hitrace_context, hitrace_handover_accept,
                       (const hitrace_handover *handover), (handover))

#endif

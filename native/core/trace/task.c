/* The wrapped tasks and threads of <hitrace/task.h>. */
#include <errno.h>
#include <stdlib.h>

#include "core/event/current.h"
#include "core/trace/handover.h"

/* Programs that were built against an earlier release hold these by value. */
_Static_assert(sizeof(HiTraceId) == 16, "part of libhitrace.so.1");
_Static_assert(sizeof(hitrace_context) == 32, "part of libhitrace.so.1");
_Static_assert(sizeof(hitrace_handover) == 40, "part of libhitrace.so.1");

struct task {
  struct hitrace__job job;
  void (*function)(void *);
  void *argument;
  char name_room[];
};

struct thread_start {
  hitrace_handover handover;
  void *(*start)(void *);
  void *argument;
};

static void *allocate(size_t size) {
  const int saved_errno = errno;
  void *memory = malloc(size);
  errno = saved_errno;
  return memory;
}

static void release(void *memory) {
  const int saved_errno = errno;
  free(memory);
  errno = saved_errno;
}

void *hitrace_task_wrap(const char *name, void (*function)(void *),
                        void *argument) {
  if (function == NULL) return NULL;
  const struct hitrace__text text = hitrace__text_of(name);
  struct task *task = allocate(sizeof *task + hitrace__job_room(text));
  if (task == NULL) return NULL;
  struct hitrace__thread *self = hitrace__self();
  task->function = function;
  task->argument = argument;
  hitrace__job_init(&task->job, text, task->name_room);
  hitrace__job_submit(self, &task->job, hitrace__current(self));
  return task;
}

void hitrace_task_run(void *task) {
  struct task *wrapped = task;
  if (wrapped == NULL) return;
  void (*const function)(void *) = wrapped->function;
  void *const argument = wrapped->argument;
  const struct hitrace__scope scope =
      hitrace__job_start(hitrace__self(), &wrapped->job);
  /* First, since the function may end its thread. */
  release(wrapped);
  function(argument);
  hitrace__scope_leave(hitrace__self(), &scope);
}

void hitrace_task_discard(void *task) {
  struct task *wrapped = task;
  if (wrapped == NULL) return;
  hitrace__job_cancel(hitrace__self(), &wrapped->job);
  release(wrapped);
}

static void *start_thread(void *state) {
  const struct thread_start thread = *(struct thread_start *)state;
  release(state);
  hitrace__handover_enter(hitrace__self(), &thread.handover);
  return thread.start(thread.argument);
}

int hitrace_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                           void *(*start)(void *), void *argument) {
  const int saved_errno = errno;
  struct thread_start *state = malloc(sizeof *state);
  int error = 0;
  if (state == NULL) {
    error = pthread_create(thread, attributes, start, argument);
  } else {
    *state = (struct thread_start){hitrace_handover_submit(), start, argument};
    error = pthread_create(thread, attributes, start_thread, state);
    if (error != 0) free(state);
  }
  errno = saved_errno;
  return error;
}

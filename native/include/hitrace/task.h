/* Carries the current id to another thread, through any queue.
 *
 * The work runs in a child span, whatever the chain's flags. Work from outside
 * a chain runs outside one. While recording, a link joins the two threads.
 *
 * Every function is safe from any thread, but not from a signal handler. None
 * changes errno.
 */
#ifndef HITRACE_TASK_H
#define HITRACE_TASK_H

#include <hitrace/hitrace.h>
#include <pthread.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Wraps a call of `function(argument)` with the current id. Give your queue
 * hitrace_task_run and the result, in place of those two.
 *
 * `name` is copied. Unless it is NULL or empty, the slices "NAME (waiting)" and
 * "NAME" show how long the task waited and ran.
 *
 * Returns NULL if `function` is, or memory ran out. Otherwise pass the result
 * exactly once to one of the next two functions. */
HITRACE_API void *hitrace_task_wrap(const char *name, void (*function)(void *),
                                    void *argument);

/* Runs and frees the task, then restores this thread's former id. The function
 * must not throw or longjmp out of it. Ignores NULL. */
HITRACE_API void hitrace_task_run(void *task);

/* Frees a task that will not run. Ignores NULL. */
HITRACE_API void hitrace_task_discard(void *task);

/* pthread_create(), for a thread that starts in the current chain. */
HITRACE_API int hitrace_pthread_create(pthread_t *thread,
                                       const pthread_attr_t *attributes,
                                       void *(*start)(void *), void *argument);

/* For a job structure of your own: nothing to allocate or free. Copy it freely
 * within the process. Only `context` is yours to read. */
typedef struct hitrace_handover {
  hitrace_context context;
  uint64_t number;
} hitrace_handover;

/* Call this where the job is submitted. The thread's id does not change. */
HITRACE_API hitrace_handover hitrace_handover_submit(void);

/* Call this where the job starts. Makes the job's id current, or none for NULL,
 * and returns the former context to give to hitrace_context_restore(). */
HITRACE_API hitrace_context
hitrace_handover_accept(const hitrace_handover *handover);

#ifdef __cplusplus
}
#endif

#ifdef HITRACE_OPTIONAL
#include <hitrace/optional/task.h>
#endif

#endif

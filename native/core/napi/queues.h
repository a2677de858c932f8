/* An addon may keep a queue of its own, and start the next job when one
 * completes. Nothing says whose job that is. It stays in the finished job's
 * chain if no other chain has called the addon since it was last idle, and
 * else it has none. All of these are for the thread of `env`. */
#ifndef HITRACE_CORE_QUEUES_H
#define HITRACE_CORE_QUEUES_H

#include <hitrace/hitrace.h>

/* The context for work that the addon makes or queues now. */
hitrace_context hitrace__queue_submitter(void *env);

/* Work has been queued, whose `complete` will run between the two below. */
void hitrace__queue_add(void *env, const hitrace_context *submitter);
void hitrace__queue_completing(void *env);
void hitrace__queue_completed(void *env);

#endif

/* Decides what this process records into: the recording that the program or its
 * environment asked for, else that of a live capture, else nothing. */
#ifndef HITRACE_CORE_RECORDER_H
#define HITRACE_CORE_RECORDER_H

#include "core/capture/settings.h"
#include "core/record/writer.h"

/* Starts the recording that HITRACE_DIR asks for, if any. */
void hitrace__recorder_startup(void);
/* Notes in the file that the process exited. Other threads can still write. */
void hitrace__recorder_exit(void);

void hitrace__recorder_before_fork(void);
void hitrace__recorder_after_fork(bool in_child);
/* A child makes its file at its first event, as most just call exec. But root's
 * child may be about to change its user or its root, so it does so here. */
void hitrace__recorder_start_child(void);

/* Notes that the process has outlived its forks, so it is no daemon's parent.
 */
void hitrace__recorder_carry_on(void);

/* Gives the present live capture, or NULL for none. */
void hitrace__recorder_set_capture(const struct hitrace__settings *settings);

/* Names the script that an interpreter runs, in this and later recordings.
 * Only the main thread's counts. */
void hitrace__recorder_set_script(const char *name);
/* The same for the mechanism that carries the id through JS. */
void hitrace__recorder_set_context(const char *name);

/* The mapped header of the present recording, or NULL. Takes no lock, so a
 * signal handler can ask. */
struct hitrace__file_header *hitrace__recorder_header(void);

/* Gives the thread a writer in the present recording. NULL if there is none. */
struct hitrace__writer *hitrace__recorder_join(struct hitrace__thread *self);
void hitrace__recorder_leave(struct hitrace__thread *self);

/* Swaps the writer's chunk for an empty one whose times count from `now_ns`. */
bool hitrace__recorder_next_chunk(struct hitrace__writer *writer,
                                  uint64_t now_ns);

#endif

/* One recording, and the writers that threads hold in it. The caller holds the
 * recorder's lock. */
#ifndef HITRACE_CORE_RECORDING_H
#define HITRACE_CORE_RECORDING_H

#include "core/record/file.h"
#include "core/record/writer.h"

struct hitrace__recording {
  struct hitrace__file file;
  /* The recorder, and each thread that has a writer here. A thread can be in
   * mid-event when the recording closes, so the last to leave unmaps it. */
  uint32_t users;
  uint32_t writer_count;
  struct hitrace__writer *writers;
  /* Writers of threads that exited, with room left in their chunks. */
  struct hitrace__writer *idle;
  uint32_t idle_count;
  bool is_closed;
  bool has_counter;
  /* Read without the lock, so that dropping an event is cheap. */
  _Atomic bool is_full;
};

int hitrace__recording_open(const struct hitrace__file_options *options,
                            struct hitrace__recording **out);
/* Ends the recorder's own use of it. Fails as hitrace__file_close() does. */
int hitrace__recording_close(struct hitrace__recording *recording);

/* A writer for the calling thread, or NULL for lack of memory. */
struct hitrace__writer *hitrace__recording_add_writer(
    struct hitrace__recording *recording);
void hitrace__recording_remove_writer(struct hitrace__writer *writer);

/* Swaps the writer's chunk for an empty one whose times count from `now_ns`, or
 * for none if there is no room. Takes over `ends`, which are the chunk's or
 * NULL. Fails if the file cannot be used any more. */
int hitrace__recording_renew_chunk(struct hitrace__writer *writer,
                                   const struct hitrace__loose_ends *ends,
                                   uint64_t now_ns);

/* Counts an event that found no room. Needs no lock. */
void hitrace__count_drop(struct hitrace__writer *writer, unsigned type,
                         uint64_t value, uint64_t now_ns);

/* For a busy writer with a chunk; needs no lock. A thread starts with its
 * parent's name, and most that take their own do so in their first moments. */
void hitrace__check_thread_name(struct hitrace__writer *writer,
                                uint64_t now_ns);

#endif

#include "core/watch/death/note.h"

#include <poll.h>
#include <unistd.h>

#include "core/capture/recorder.h"
#include "core/id/frames.h"
#include "core/os/os.h"

enum { PATIENCE_MS = 200, JUST_NOW_NS = 1000 * 1000 * 1000 };

static _Atomic uint32_t claimant;

static int64_t time_in_file(const struct hitrace__death_note *note) {
  const struct hitrace__file_header *header =
      (const void *)((const char *)note - HITRACE__DEATH_NOTE_OFFSET);
  return (int64_t)(hitrace__os_boot_ns() - header->started_ns);
}

struct hitrace__death_note *hitrace__note_claim(void) {
  char *const header = (char *)hitrace__recorder_header();
  /* A child of vfork() or clone() still has its parent's file. */
  if (header == NULL ||
      ((const struct hitrace__file_header *)(void *)header)->pid !=
          (uint32_t)getpid()) {
    return NULL;
  }
  /* Waiting keeps this thread from ending the process in mid-note. */
  const uint32_t tid = hitrace__os_thread_id();
  for (uint32_t holder = 0, tries = 0;
       !atomic_compare_exchange_strong(&claimant, &holder, tid); holder = 0) {
    if (holder == tid || ++tries == PATIENCE_MS) return NULL;
    poll(NULL, 0, 1);
  }
  return (void *)(header + HITRACE__DEATH_NOTE_OFFSET);
}

void hitrace__note_release(void) { claimant = 0; }

void hitrace__note_write(struct hitrace__death_note *note,
                         enum hitrace__death_cause cause, int number,
                         bool is_by_this_thread) {
  note->cause = HITRACE__NOTED_NOTHING;
  note->number = number;
  note->time_ns = time_in_file(note);
  note->tid = is_by_this_thread ? hitrace__os_thread_id() : 0;
  note->chain = 0;
  note->span = 0;
  note->stack_size = 0;
  note->cause = cause;
}

void hitrace__note_chain(struct hitrace__death_note *note) {
  const HiTraceId id = hitrace__peek(hitrace__self()).id;
  note->span = id.valid ? id.spanId : 0;
  note->chain = id.valid ? id.chainId : 0;
}

bool hitrace__note_is_anothers(const struct hitrace__death_note *note) {
  return note->cause == HITRACE__NOTED_SIGNAL && note->tid != 0 &&
         note->tid != hitrace__os_thread_id() &&
         time_in_file(note) - note->time_ns < JUST_NOW_NS;
}

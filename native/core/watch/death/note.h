/* Writes how the process ends into its file's header. All of this is
 * async-signal-safe, and does nothing while there is no recording. */
#ifndef HITRACE_CORE_NOTE_H
#define HITRACE_CORE_NOTE_H

#include "common/watch.h"

/* Gives the note to one thread at a time, else NULL. Release it afterwards. */
struct hitrace__death_note *hitrace__note_claim(void);
void hitrace__note_release(void);

/* Replaces the note with one that has no chain or stack. */
void hitrace__note_write(struct hitrace__death_note *note,
                         enum hitrace__death_cause cause, int number,
                         bool is_by_this_thread);

/* Adds the calling thread's chain. This can fault if the heap is corrupt. */
void hitrace__note_chain(struct hitrace__death_note *note);

/* Whether another thread has just died, and the process is going with it. */
bool hitrace__note_is_anothers(const struct hitrace__death_note *note);

#endif

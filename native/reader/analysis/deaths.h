/* Which processes died, of what, and in which request. */
#ifndef HITRACE_READER_DEATHS_H
#define HITRACE_READER_DEATHS_H

#include "reader/analysis/death/death.h"
#include "reader/stream/reader.h"

struct hitrace__deaths {
  struct hitrace__stacks *stacks;
  /* Of hitrace__death, the earliest first, after `finish`. */
  struct hitrace__array list;
  struct hitrace__array evidence; /* by source */
  struct hitrace__death latest;
  bool failed; /* out of memory */
};

/* The caller keeps `stacks`, and gives it the events too. */
void hitrace__deaths_init(struct hitrace__deaths *deaths,
                          struct hitrace__stacks *stacks);
void hitrace__deaths_free(struct hitrace__deaths *deaths);
void hitrace__deaths_take(struct hitrace__deaths *deaths,
                          const struct hitrace__event *event);
/* Can run addr2line, to name the frames of a native stack. */
void hitrace__deaths_finish(struct hitrace__deaths *deaths,
                            const struct hitrace__reader *reader);

/* For a NO_END event, in mid-read: the death that this slice's request caused,
 * or NULL. It lacks `request`, `slice` and `waiting`, and is good until the
 * next call. */
const struct hitrace__death *hitrace__death_by(
    struct hitrace__deaths *deaths, const struct hitrace__event *no_end);

/* Notes what waitpid() said of `pid` in its latest file in `dir`. Call it from
 * the process that started `pid`. */
void hitrace__note_wait_status(const char *dir, uint32_t pid, int status);

#endif

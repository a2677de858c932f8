/* Holds the spans of a live recording until their chain has been judged.
 *
 * A chain is released as soon as the query chooses it, and dropped once it
 * has been idle. Both go by the events' own times, so reading them again after
 * a restart rebuilds the undecided chains, which need no saving.
 */
#ifndef HITRACE_READER_SEND_HOLD_H
#define HITRACE_READER_SEND_HOLD_H

#include "reader/base/recent.h"
#include "reader/send/send_choice.h"
#include "reader/send/send_span.h"

struct hitrace__held_chain;

struct hitrace__chain_line {
  struct hitrace__held_chain *oldest, *newest;
};

struct hitrace__hold {
  /* Set these, zero the rest, and call hitrace__hold_init. */
  const struct hitrace__send_choice *choice;
  int64_t idle_ns;
  const struct hitrace__map *open_slices; /* keyed by slice id */
  struct hitrace__span_list *queue;       /* gets what is released */

  /* Chains that an earlier run kept, until its events have been read again. */
  struct hitrace__map kept_before;
  struct hitrace__map chains;
  struct hitrace__chain_line lines[2];
  struct hitrace__recent kept_and_idle, released_ids;
  int64_t now_ns;
  size_t bytes;
  uint64_t judged_early;         /* chains, for lack of room */
  struct hitrace__labels labels; /* its `failed` says that memory ran out */
};

void hitrace__hold_init(struct hitrace__hold *hold);
void hitrace__hold_free(struct hitrace__hold *hold);

/* Call it for every event of the chain. `is_new` if no earlier run has seen the
 * event. It takes over `span`, which is what the event completed, or NULL. */
void hitrace__hold_take(struct hitrace__hold *hold, uint64_t key,
                        const struct hitrace__event *event, bool is_new,
                        struct hitrace__span *span);

/* Takes over the span of a slice that hangs, which makes its chain stand out.
 * `end` is a NO_END for it, though it stays open. */
void hitrace__hold_hanging(struct hitrace__hold *hold,
                           const struct hitrace__event *end,
                           struct hitrace__span *span);

/* Call it when every event of earlier runs has been read again. */
void hitrace__hold_caught_up(struct hitrace__hold *hold);

/* Writes the keys of the kept chains that may go on, as uint64_t. The events
 * that made them so can be overwritten before a restart. */
void hitrace__hold_save(const struct hitrace__hold *hold,
                        struct hitrace__output *out);

/* Writes the first word of each key, as uint64_t. */
void hitrace__put_keys(struct hitrace__output *out,
                       const struct hitrace__map *map);

#endif

/* Works out, from glimpses of a long turn of the event loop, when one callback
 * held it, and records the holds that are long enough to be stalls. */
#ifndef HITRACE_CORE_HOLD_H
#define HITRACE_CORE_HOLD_H

#include "core/watch/js_stack.h"
#include "core/watch/own_time.h"

/* What was running from when we asked until we got to look. */
struct hitrace__glimpse {
  struct hitrace__mark asked, taken;
  /* Else the rest says nothing: the callback may have returned meanwhile. */
  bool is_of_callback;
  bool is_late;
  hitrace_context context;
  double async_id;
  const struct hitrace__js_stack *stack; /* can be NULL */
};

struct hitrace__vote {
  uint64_t ns;
  struct hitrace__js_stack stack;
};

struct hitrace__hold {
  uint32_t tid;
  uint64_t threshold_ns;
  /* How far a hold is taken to reach past its first and last glimpse. */
  uint64_t period_ns;
  /* Until the loop first polls, a hold in Node alone is its start-up. */
  bool is_starting;
  /* Set at each stall, for the caller to clear. */
  bool has_stalled;

  bool is_open;
  /* While none is open, `start` is that of the turn. */
  struct hitrace__mark start, first, last, voted;
  bool is_of_callback;
  hitrace_context context;
  double async_id;
  /* The length at which it is next recorded, or 0 if it has not been yet. */
  uint64_t next_record_ns;
  /* Glimpses that fell between microtasks, where there is no stack at all. */
  uint32_t frameless_count;
  /* The time that each culprit was seen for. */
  uint32_t vote_count;
  struct hitrace__vote votes[6];
  /* The one for the program's function that was seen last, or NULL. */
  const struct hitrace__vote *latest;

  /* A stall that is recorded while we still wait for a glimpse. */
  uint64_t unseen_since_ns, next_unseen_ns;
};

void hitrace__hold_begin_turn(struct hitrace__hold *hold,
                              struct hitrace__mark start);

/* Whether it takes a stack to tell if a glimpse ends the hold. */
bool hitrace__hold_wants_stack(const struct hitrace__hold *hold,
                               const struct hitrace__glimpse *glimpse);

void hitrace__hold_see(struct hitrace__hold *hold,
                       const struct hitrace__glimpse *glimpse);

/* For the watcher, while native code keeps it from getting a glimpse. */
void hitrace__hold_unseen(struct hitrace__hold *hold,
                          struct hitrace__mark asked, struct hitrace__mark now,
                          const hitrace_context *context);

void hitrace__hold_end_turn(struct hitrace__hold *hold,
                            struct hitrace__mark end);

/* Whether the hold needs many more glimpses to get any stack. */
bool hitrace__hold_is_elusive(const struct hitrace__hold *hold);

/* The stack that was seen for longest in the open hold, or NULL. */
const struct hitrace__js_stack *hitrace__hold_stack(
    const struct hitrace__hold *hold);

/* The same, but the one that was seen last if any names its own function. */
const struct hitrace__js_stack *hitrace__hold_last_stack(
    const struct hitrace__hold *hold);

#endif

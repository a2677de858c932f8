/* Follows every chain in a stream of events, and explains each.
 *
 *   struct hitrace__chains *chains = hitrace__chains_new(&options);
 *   while ((event = hitrace__reader_next(reader)) != NULL) {
 *     hitrace__chains_take(chains, event);
 *   }
 *   hitrace__chains_finish(chains);
 *
 * Nothing marks a chain's end, so one is done when it has nothing open and has
 * long been quiet. Memory is bounded, except for the trees that you ask for.
 */
#ifndef HITRACE_READER_CHAINS_H
#define HITRACE_READER_CHAINS_H

#include "reader/analysis/causes/loops.h"
#include "reader/analysis/causes/tree.h"
#include "reader/analysis/summary.h"

/* Good until the call that gave it returns. Hold a label to keep it. */
struct hitrace__chain {
  uint64_t id;
  struct hitrace__trace_id trace;
  const struct hitrace__summary *summary;
  /* Largest first. They add up to hitrace__summary_ns. */
  const struct hitrace__cause *causes;
  size_t cause_count;
  /* It is unfinished or running, and was what a thread was busy with when the
   * recording ended. Others that are unfinished can be waiting behind it. */
  bool is_stuck;
  struct hitrace__heaviest_slice {
    struct hitrace__label *name;
    uint64_t ns;
  } heaviest; /* see hitrace__chains_weigh */

  /* The rest is empty unless you wanted its tree. */
  const struct hitrace__row *rows; /* each followed by those under it */
  size_t row_count;
  uint64_t omitted_rows;
  const struct hitrace__step *path; /* by slice, and then by time */
  size_t step_count;
};

/* Orders a list of trouble, highest first: stuck, then failed, then cut off,
 * then recovered, and within each the latest. 0 for a chain that had none. */
uint64_t hitrace__trouble_rank(const struct hitrace__chain *chain);

enum hitrace__interest {
  HITRACE__IGNORE_CHAIN, /* `done` is not called */
  HITRACE__EXPLAIN_CHAIN,
  HITRACE__EXPLAIN_WITH_TREE,
};

struct hitrace__chains_options {
  void *context;
  /* Called at a chain's first event, and maybe again for one that it ignores.
   * Without it, all are EXPLAIN_CHAIN. */
  enum hitrace__interest (*interest)(void *context, uint64_t chain_id);
  /* Called for each chain, in no useful order. Can be NULL. */
  void (*done)(void *context, const struct hitrace__chain *chain);
  /* Holds the causes' stacks. You give it the events. If NULL, the chains have
   * their own, which lasts until they are freed. */
  struct hitrace__stacks *stacks;
};

struct hitrace__chains;

/* Returns NULL when out of memory. */
struct hitrace__chains *hitrace__chains_new(
    const struct hitrace__chains_options *options);
void hitrace__chains_free(struct hitrace__chains *chains);

/* Give it every event, of other chains too: their stalls are causes. The reader
 * must find parents. This uses `slice->user[2]`.
 *
 * If the event closes a slice or is a message, and a tree takes it, returns its
 * row, good until the next call. Copy what you will show of the event, and set
 * the row's `user` to find the copy by. Otherwise returns NULL. */
struct hitrace__row *hitrace__chains_take(struct hitrace__chains *chains,
                                          const struct hitrace__event *event);

/* Right after taking an event that closes a slice: makes that slice its chain's
 * `heaviest`, unless another weighed as much. */
void hitrace__chains_weigh(struct hitrace__chains *chains,
                           const struct hitrace__slice *slice, uint64_t ns);

/* After the last event: every chain is done. False if memory ever ran out. */
bool hitrace__chains_finish(struct hitrace__chains *chains);

/* For a reader that cannot wait, as at the end of a live chain's root: explains
 * the events so far, without a tree. Good until the next call of any function
 * here. NULL for a chain that is unknown or ignored. */
const struct hitrace__chain *hitrace__chains_so_far(
    struct hitrace__chains *chains, uint64_t chain_id);

/* After hitrace__chains_finish: for the stall that began then on that thread.
 */
struct hitrace__delay hitrace__chains_delay(
    const struct hitrace__chains *chains,
    const struct hitrace__process *process, uint32_t tid, int64_t start_ns);

#endif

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

#include "reader/analysis/cause.h"
#include "reader/analysis/summary.h"

enum {
  /* A chain is remembered until at least this many others have had an event. */
  HITRACE__FOLLOWED_CHAINS = 40000,
  /* Past the first, a tree takes only slices that failed or have no end. */
  HITRACE__TREE_ROWS = 20000,
  HITRACE__URGENT_TREE_ROWS = 1000,
};

#define HITRACE__NO_ROW UINT32_MAX

/* A slice, a log line or an app event in a chain's tree. */
struct hitrace__row {
  uint64_t user; /* yours: see hitrace__chains_take */
  uint64_t id;   /* a slice's, or else 0 */
  uint64_t parent_id;
  uint64_t order; /* counts the chain's rows as they begin */
  int64_t start_ns, end_ns;
  uint32_t parent; /* its index, or NO_ROW if it is missing */
  uint32_t depth;
  bool is_last; /* among its siblings */
  bool has_children;
  bool is_critical;
  /* Its steps in the chain's `path`. Empty for a row that is not critical. */
  uint32_t first_step, step_count;
};

/* A stretch of the critical path that was in one slice and none of its
 * children, for one kind of cause. */
struct hitrace__step {
  uint64_t slice_id; /* 0 between slices */
  int64_t from_ns, to_ns;
  enum hitrace__cause_kind kind;
};

/* Good until the call that gave it returns. Hold a label to keep it. A stack
 * lasts until the chains are freed. */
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
  /* Called at a chain's first event. Without it, all are EXPLAIN_CHAIN. */
  enum hitrace__interest (*interest)(void *context, uint64_t chain_id);
  /* Called for each chain, in no useful order. Can be NULL. */
  void (*done)(void *context, const struct hitrace__chain *chain);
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

/* After the last event: every chain is done. False if memory ever ran out. */
bool hitrace__chains_finish(struct hitrace__chains *chains);

/* For a reader that cannot wait, as at the end of a live chain's root: explains
 * the events so far, without a tree. Good until the next call of any function
 * here. NULL for a chain that is unknown or ignored. */
const struct hitrace__chain *hitrace__chains_so_far(
    struct hitrace__chains *chains, uint64_t chain_id);

/* What a stall cost the chains that it blocked. */
struct hitrace__delay {
  uint64_t chains, ns;
};

/* After hitrace__chains_finish: for the stall that began then on that thread. */
struct hitrace__delay hitrace__chains_delay(
    const struct hitrace__chains *chains, const struct hitrace__thread *thread,
    int64_t stall_start_ns);

#endif

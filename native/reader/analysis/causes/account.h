/* What is kept of one chain until its time has been accounted for. */
#ifndef HITRACE_READER_ACCOUNT_H
#define HITRACE_READER_ACCOUNT_H

#include "reader/analysis/causes/explain.h"

/* Zero is empty. */
struct hitrace__account {
  uint64_t chain;
  const struct hitrace__thread *thread; /* where it began */
  struct hitrace__array nodes;          /* of the part not yet explained */
  struct hitrace__tree *tree;           /* NULL unless it is wanted */
  struct hitrace__traces *traces;       /* NULL until it has any */
  /* The range that `causes` explains. Empty at first. */
  int64_t from_ns, to_ns;
  struct hitrace__array causes;
  uint32_t closed_nodes;
};

/* Empties it for another chain, and keeps a little memory for that. */
void hitrace__account_clear(struct hitrace__account *account);
void hitrace__account_free(struct hitrace__account *account);

/* For a slice's begin or close, or a message. Returns the tree's row for it, if
 * there is one. Its thread has had no other chain's event for `alone_ns`. Uses
 * `slice->user[2]`. */
struct hitrace__row *hitrace__account_take(struct hitrace__account *account,
                                           struct hitrace__explainer *explainer,
                                           const struct hitrace__event *event,
                                           uint64_t alone_ns);

/* Notes that the chain began a stall there. */
void hitrace__account_stalled(struct hitrace__account *account,
                              struct hitrace__explainer *explainer,
                              struct hitrace__loop *loop, int64_t start_ns);

/* Adds the causes of the whole range to `causes`, and changes nothing else
 * unless this `is_final`, which also completes the tree's path. */
void hitrace__account_explain(struct hitrace__account *account,
                              struct hitrace__explainer *explainer,
                              int64_t from_ns, int64_t to_ns,
                              struct hitrace__array *causes, bool is_final);

/* Saves memory: explains the time until `to_ns` now, and forgets the slices
 * that have closed. */
void hitrace__account_settle(struct hitrace__account *account,
                             struct hitrace__explainer *explainer,
                             int64_t to_ns);

#endif

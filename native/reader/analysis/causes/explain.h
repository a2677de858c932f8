/* Turns a chain's slices into its causes, along the critical path. */
#ifndef HITRACE_READER_EXPLAIN_H
#define HITRACE_READER_EXPLAIN_H

#include "reader/analysis/causes/blame.h"
#include "reader/analysis/causes/tree.h"

/* What one explanation leaves for the next. */
struct hitrace__explainer {
  struct hitrace__labels *labels; /* its `failed` says that memory ran out */
  struct hitrace__loops loops;
  struct hitrace__walker walker;
  uint32_t explanations;
};

/* A chain, or a range of one that is too large to hold whole. */
struct hitrace__part {
  uint64_t chain;
  const struct hitrace__thread *thread; /* where the chain began */
  const struct hitrace__node *nodes;
  uint32_t node_count;
  const struct hitrace__traces *traces; /* can be NULL */
  int64_t from_ns, to_ns;
  /* It is explained only this once, so its delays count against the stalls. */
  bool is_final;
};

/* Adds exactly the part's length to `causes`, and its path to `tree`, which can
 * be NULL. */
void hitrace__explain(struct hitrace__explainer *explainer,
                      const struct hitrace__part *part,
                      struct hitrace__array *causes,
                      struct hitrace__tree *tree);

/* The role of a slice, and the name that its cause has. Drop the name. */
enum hitrace__role hitrace__role_of(const struct hitrace__slice *slice);
struct hitrace__label *hitrace__cause_name_of(
    struct hitrace__labels *labels, const struct hitrace__slice *slice,
    enum hitrace__role role);

#endif

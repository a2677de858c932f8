/* A chain's slices and messages as a tree, with its critical path. */
#ifndef HITRACE_READER_TREE_H
#define HITRACE_READER_TREE_H

#include "reader/analysis/causes/cause.h"

enum {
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

/* Zero is empty. */
struct hitrace__tree {
  struct hitrace__array rows, steps;
  struct hitrace__array critical; /* slice ids */
  uint64_t begun, urgent, omitted;
  bool failed; /* out of memory */
};

void hitrace__tree_free(struct hitrace__tree *tree);

/* Returns the tree's copy, good until the next, or NULL if it has no room. */
struct hitrace__row *hitrace__tree_add(struct hitrace__tree *tree,
                                       const struct hitrace__row *row,
                                       bool is_urgent);
void hitrace__tree_add_step(struct hitrace__tree *tree,
                            const struct hitrace__step *step);
/* Says that the path goes through the slice, if only in its children. */
void hitrace__tree_mark(struct hitrace__tree *tree, uint64_t slice_id);

/* Puts the rows and steps in order, and fills in what relates them. A row whose
 * parent is missing is a root. */
void hitrace__tree_arrange(struct hitrace__tree *tree);

#endif

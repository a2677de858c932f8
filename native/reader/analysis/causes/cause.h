/* What a chain's time went on. docs/reference/analysis.md has the rules. */
#ifndef HITRACE_READER_CAUSE_H
#define HITRACE_READER_CAUSE_H

#include "reader/base/array.h"
#include "reader/base/label.h"
#include "reader/base/output.h"

struct hitrace__stack;

enum hitrace__cause_kind {
  HITRACE__CAUSE_SLICE,   /* name: the slice */
  HITRACE__CAUSE_CPU,     /* name: the function, or empty if not known */
  HITRACE__CAUSE_BLOCKED, /* name: the function, or empty if not known */
  HITRACE__CAUSE_GC,      /* name: the kind of collection */
  HITRACE__CAUSE_POOL,    /* name: the pool, and what occupied it if known */
  HITRACE__CAUSE_WAIT,    /* name: the slice that it was in, or "before NAME" */
};

/* "slice", "cpu", "blocked", "gc", "pool" or "wait". */
const char *hitrace__cause_kind_name(enum hitrace__cause_kind kind);

/* Repeats of one kind and name are one cause. */
struct hitrace__cause {
  enum hitrace__cause_kind kind;
  uint32_t count; /* of slices, stalls, pauses or waits */
  uint64_t ns;
  struct hitrace__label *name;
  /* These are of the longest repeat. Each can be missing. */
  const struct hitrace__stack *stack; /* CPU and BLOCKED */
  bool late;         /* the stack is only that of a caller of what ran */
  uint64_t by_chain; /* BLOCKED: the chain that held the loop */
  struct hitrace__label *by_name; /* and that chain's name */
  /* Private. */
  uint64_t site; /* tells apart functions that share a name */
  uint64_t longest_ns;
};

enum {
  /* The `site` of a WAIT whose name is no slice, but words: "for a CPU". */
  HITRACE__GAP_SITE = 1,
  /* The same, where the thread may as well have run code that has no slice. */
  HITRACE__UNMARKED_SITE,
};

/* Past this many in one chain, the smallest are lumped together. */
enum { HITRACE__MAX_CAUSES = 100 };

/* Whether the two are repeats of one cause. */
static inline bool hitrace__cause_equal(const struct hitrace__cause *a,
                                        const struct hitrace__cause *b) {
  return a->kind == b->kind && a->site == b->site &&
         hitrace__label_equal(a->name, b->name);
}

/* The cause that stands for those that found no room. Drop its name. */
struct hitrace__cause hitrace__other_causes(struct hitrace__labels *labels);

/* These work on an array of causes that holds their names. Running out of
 * memory sets `labels->failed`. */
void hitrace__causes_add(struct hitrace__array *causes,
                         struct hitrace__labels *labels,
                         const struct hitrace__cause *cause);
void hitrace__causes_sort(struct hitrace__array *causes);
/* Lumps together all but the largest `count`. */
void hitrace__causes_trim(struct hitrace__array *causes,
                          struct hitrace__labels *labels, size_t count);
/* Keeps the array's memory. */
void hitrace__causes_clear(struct hitrace__array *causes);

/* Writes it for people, without its time or count, as in "blocked by
 * priceBasket (basket.js:41), in POST /checkout 7c01e55d90aa3b2". The result
 * holds recorded text: escape it. */
void hitrace__put_cause(struct hitrace__output *out,
                        const struct hitrace__cause *cause);

#endif

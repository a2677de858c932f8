/* An open slice, and the lists that it is on. */
#ifndef HITRACE_READER_SLICE_LIST_H
#define HITRACE_READER_SLICE_LIST_H

#include "reader/base/map.h"
#include "reader/model/annotations.h"

/* Each list is a ring, known by a pointer to its newest slice. */
enum slice_list {
  LIST_ALL,
  LIST_PROCESS, /* or, once it is given up, the queue for NO_END */
  LIST_MATCH,   /* a thread's stack, or async slices that one end could close */
  LIST_SPAN,
  LIST_COUNT,
};

struct slice {
  struct hitrace__slice info;
  struct {
    struct slice *older, *newer;
  } links[LIST_COUNT];
  struct hitrace__annotations *annotations;
  uint64_t order; /* counts begins from 1 */
  struct slice **process_list;
  struct slice **stack;      /* if sync */
  struct hitrace__key match; /* if async */
  struct hitrace__key span;  /* if in a chain, and parents are wanted */
  bool in_span, is_owner;
  bool shown; /* the filter passed its begin */
  bool close_seen;
  char texts[];
};

static inline struct slice *hitrace__oldest(const struct slice *newest,
                                            enum slice_list list) {
  return newest != NULL ? newest->links[list].newer : NULL;
}

/* Returns NULL after the oldest. */
static inline struct slice *hitrace__older(const struct slice *slice,
                                           enum slice_list list) {
  struct slice *older = slice->links[list].older;
  return older->order < slice->order ? older : NULL;
}

/* Returns NULL after the newest. */
static inline struct slice *hitrace__newer(const struct slice *slice,
                                           enum slice_list list) {
  struct slice *newer = slice->links[list].newer;
  return newer->order > slice->order ? newer : NULL;
}

static inline void hitrace__link(struct slice **newest, struct slice *slice,
                                 enum slice_list list) {
  struct slice *older = *newest != NULL ? *newest : slice;
  struct slice *newer = *newest != NULL ? older->links[list].newer : slice;
  slice->links[list].older = older;
  slice->links[list].newer = newer;
  older->links[list].newer = slice;
  newer->links[list].older = slice;
  *newest = slice;
}

static inline void hitrace__unlink(struct slice **newest, struct slice *slice,
                                   enum slice_list list) {
  struct slice *older = slice->links[list].older;
  struct slice *newer = slice->links[list].newer;
  older->links[list].newer = newer;
  newer->links[list].older = older;
  if (*newest == slice) *newest = older != slice ? older : NULL;
}

#endif

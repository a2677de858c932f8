/* Short texts that many holders share, and that go with their last holder. A
 * recording can have millions of distinct names, so none is kept for good. */
#ifndef HITRACE_READER_LABEL_H
#define HITRACE_READER_LABEL_H

#include <stdlib.h>

#include "common/text.h"

/* Longer texts are cut, between two characters. */
enum { HITRACE__MAX_LABEL_SIZE = 200, HITRACE__LABEL_CACHE_BITS = 12 };

/* NULL is the empty text. */
struct hitrace__label {
  uint64_t hash;
  uint32_t holders, size;
  char bytes[];
};

/* The labels that were made lately, so that a repeat costs no copy. Zero is
 * empty. Labels can outlive it. */
struct hitrace__labels {
  struct hitrace__label *cached[1 << HITRACE__LABEL_CACHE_BITS];
  bool failed; /* out of memory */
};

void hitrace__labels_free(struct hitrace__labels *labels);

/* The caller holds the result, and must drop it. */
struct hitrace__label *hitrace__label_of(struct hitrace__labels *labels,
                                         struct hitrace__text text);
struct hitrace__label *hitrace__label_joining(struct hitrace__labels *labels,
                                              const struct hitrace__text *parts,
                                              size_t count);

static inline void hitrace__label_drop(struct hitrace__label *label) {
  if (label != NULL && --label->holders == 0) free(label);
}

static inline struct hitrace__label *hitrace__label_hold(
    struct hitrace__label *label) {
  if (label != NULL) label->holders++;
  return label;
}

/* Drops what `*place` holds, and takes over `label`. */
static inline void hitrace__label_set(struct hitrace__label **place,
                                      struct hitrace__label *label) {
  hitrace__label_drop(*place);
  *place = label;
}

static inline struct hitrace__text hitrace__label_text(
    const struct hitrace__label *label) {
  return label != NULL ? hitrace__text_at(label->bytes, label->size)
                       : hitrace__text_at(NULL, 0);
}

/* Whether `text`, once cut, would give this label. */
static inline bool hitrace__label_is(const struct hitrace__label *label,
                                     struct hitrace__text text) {
  return hitrace__text_equal(hitrace__label_text(label),
                             hitrace__cut(text, HITRACE__MAX_LABEL_SIZE));
}

static inline bool hitrace__label_equal(const struct hitrace__label *a,
                                        const struct hitrace__label *b) {
  return a == b ||
         (a != NULL && b != NULL && a->hash == b->hash &&
          hitrace__text_equal(hitrace__label_text(a), hitrace__label_text(b)));
}

#endif

/* Keeps the few texts that are most like a wanted one, for "did you mean". */
#ifndef HITRACE_READER_NEAREST_H
#define HITRACE_READER_NEAREST_H

#include "reader/base/label.h"
#include "reader/base/map.h"
#include "reader/base/output.h"

enum { HITRACE__NEAREST = 3 };

struct hitrace__nearest {
  struct hitrace__text wanted;
  struct hitrace__map offered; /* by hash */
  struct hitrace__near {
    struct hitrace__label *label;
    unsigned distance;
  } best[HITRACE__NEAREST];
  size_t count;
};

void hitrace__nearest_init(struct hitrace__nearest *nearest,
                           struct hitrace__text wanted);
void hitrace__nearest_free(struct hitrace__nearest *nearest);

/* A repeat costs little, and only the first few thousand texts are weighed. */
void hitrace__nearest_offer(struct hitrace__nearest *nearest,
                            struct hitrace__labels *labels,
                            struct hitrace__text text);

/* Writes them as 'a', 'b', 'c', the nearest first. */
void hitrace__put_nearest(struct hitrace__output *out,
                          const struct hitrace__nearest *nearest);

#endif

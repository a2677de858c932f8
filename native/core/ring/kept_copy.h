/* An event of a chunk, with all that it needs to be read without the chunk. */
#ifndef HITRACE_CORE_KEPT_COPY_H
#define HITRACE_CORE_KEPT_COPY_H

#include "common/kept.h"
#include "common/text.h"
#include "core/ring/loose_ends.h"

enum { HITRACE__KEPT_PARTS = 4 };

struct hitrace__kept_copy {
  struct hitrace__origin_record origin;
  uint32_t offset;
  uint64_t time_ns;
  uint64_t value;
  /* No other slice has its task id. */
  bool is_unique;
  /* Its CONTEXT, its NAME, its fixed part and its fields. They point into the
   * chunk and into this struct. */
  struct hitrace__text parts[HITRACE__KEPT_PARTS];
  struct hitrace__context_record context;
  struct hitrace__event_record event;
};

void hitrace__copy_event(struct hitrace__kept_copy *copy,
                         struct hitrace__chunk_view view, uint32_t offset,
                         struct hitrace__set_up set_up);

/* The most that the KEPT record of the event at `offset` takes. 0 gives 0. */
size_t hitrace__kept_size(struct hitrace__chunk_view view, uint32_t offset);

/* A hash of what an annotation sets, without the values. 0 for an event that
 * adds to its slice, and for a failure, which has a stack before it. */
uint64_t hitrace__subject_of(const struct hitrace__kept_copy *copy);

#endif

/* Which slices can have lost their end. The file's header has a small filter:
 * one bit for an async slice's task id, or for all sync slices of a writer. A
 * slice whose bit is clear, or that began after `lost_ns`, has lost none. */
#ifndef HITRACE_COMMON_LOST_ENDS_H
#define HITRACE_COMMON_LOST_ENDS_H

#include <stdbool.h>

#include "common/format.h"

/* `number` is the task id, or else the writer. */
static inline unsigned hitrace__end_bit(bool is_async, uint64_t number) {
  enum { BITS = HITRACE__LOST_END_WORDS * 32, WRITER_BITS = BITS / 4 };
  return (unsigned)(is_async ? WRITER_BITS +
                                   hitrace__mix(number) % (BITS - WRITER_BITS)
                             : number % WRITER_BITS);
}

static inline bool hitrace__has_end_bit(const uint32_t *words, unsigned bit) {
  return (words[bit / 32] >> bit % 32 & 1) != 0;
}

/* These two need no lock. */
static inline void hitrace__note_loss(struct hitrace__file_header *header,
                                      uint64_t now_ns) {
  /* A step ahead spares most of a run of losses the shared store. */
  enum { STEP_NS = 1000 };
  uint64_t noted = atomic_load(&header->lost_ns);
  while (noted < now_ns && !atomic_compare_exchange_weak(
                               &header->lost_ns, &noted, now_ns + STEP_NS)) {
  }
}

static inline void hitrace__note_lost_end(struct hitrace__file_header *header,
                                          unsigned bit) {
  _Atomic uint32_t *word = &header->lost_ends[bit / 32];
  const uint32_t mask = UINT32_C(1) << bit % 32;
  if ((atomic_load(word) & mask) == 0) atomic_fetch_or(word, mask);
}

#endif

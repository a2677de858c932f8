/* Finds the events of a filled chunk that pair with none in it: begins without
 * their end, ends without their begin, and annotations of open slices. */
#ifndef HITRACE_CORE_LOOSE_ENDS_H
#define HITRACE_CORE_LOOSE_ENDS_H

#include <stdbool.h>

#include "common/format.h"

/* Each is where a record starts in the chunk, or 0 for none. */
struct hitrace__loose_end {
  /* An event, or a THREAD record, which empties the stack of sync slices. */
  uint16_t offset;
  /* For a begin: the link that gave its span a parent in another process. */
  uint16_t link;
  /* The set-up records that hold for it. */
  struct hitrace__set_up {
    uint16_t context, span, time, thread;
  } set_up;
  uint16_t next; /* only during the search */
};

struct hitrace__loose_ends {
  struct hitrace__loose_end *items; /* in order; the caller frees them */
  uint32_t count;
  /* For lack of memory, nothing is known. */
  bool has_failed;
};

/* Needs no lock. Its writer calls it while the chunk is still in the cache. */
struct hitrace__loose_ends hitrace__find_loose_ends(
    const struct hitrace__chunk_header *chunk, uint32_t chunk_size);

/* A chunk's published bytes. Another program could change them at any time, so
 * these never look past `size`. */
struct hitrace__chunk_view {
  const char *bytes;
  uint32_t size;
};

struct hitrace__chunk_view hitrace__view_chunk(
    const struct hitrace__chunk_header *chunk, uint32_t chunk_size);

/* Copies the start of the record at `offset` into `out`, with zeros after its
 * end. Returns the record's size, or 0 if there is none. */
uint32_t hitrace__view_record(struct hitrace__chunk_view view, uint32_t offset,
                              void *out, size_t size);

/* The same for an async slice's begin, its end and its annotations. */
uint64_t hitrace__pairing_key(struct hitrace__chunk_view view, uint32_t offset);

#endif

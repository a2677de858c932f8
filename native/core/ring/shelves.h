/* The chunks in which a ring stores kept events (see common/kept.h). Records
 * are only appended. A shelf that is mostly dead has its living moved to the
 * newest, and becomes a spare. The caller holds the recorder's lock. */
#ifndef HITRACE_CORE_SHELVES_H
#define HITRACE_CORE_SHELVES_H

#include "common/kept.h"
#include "common/text.h"

/* One KEPT record. It is freed, once it has ended, when its shelf is. */
struct hitrace__kept {
  struct hitrace__shelf *shelf;
  struct hitrace__kept *next_on_shelf;
  uint16_t offset, size, origin;
  uint32_t ended_in;
  uint64_t time_ns;

  /* These are the keeper's. */
  struct hitrace__kept *older, *newer;
  uint64_t key, detail;
  uint8_t role;
};

struct hitrace__shelf {
  struct hitrace__chunk_header *chunk; /* NULL for a free place in the list */
  struct hitrace__kept *first;         /* NULL for a spare */
  uint32_t used, living_size, dead_size;
  uint16_t origin; /* the latest ORIGIN record */
  uint64_t newest_ns;
};

struct hitrace__shelves {
  struct hitrace__file_header *header;
  uint64_t *sequence; /* the file's count of chunks taken */
  uint32_t chunk_size;
  /* How many spares there should be, and how many shelves there may be. */
  uint32_t reserve, limit;
  uint32_t count, spare_count;
  struct hitrace__shelf *list; /* has `limit` places */
  struct hitrace__shelf *newest;
  bool is_untidy;
};

/* Takes over a chunk whose `sequence` is 0, as a spare. */
void hitrace__shelves_add(struct hitrace__shelves *shelves,
                          struct hitrace__chunk_header *chunk);
/* A spare beyond the reserve, with its `sequence` made 0, or NULL. */
struct hitrace__chunk_header *hitrace__shelves_give_back(
    struct hitrace__shelves *shelves);

/* Writes a KEPT record that holds `parts`. NULL if there is no room. */
struct hitrace__kept *hitrace__shelve(
    struct hitrace__shelves *shelves,
    const struct hitrace__origin_record *origin, uint32_t offset,
    uint64_t time_ns, const struct hitrace__text parts[], size_t part_count);
void hitrace__end_kept(struct hitrace__kept *kept, uint32_t tag);

/* These two move and free records, so no chunk may be half handed over. */

/* Frees what is cheap to free. */
void hitrace__shelves_tidy(struct hitrace__shelves *shelves);
/* Frees all it can until `size` bytes fit. If they still do not, and there can
 * be no more shelves, returns the one whose events are oldest. */
struct hitrace__shelf *hitrace__shelves_make_room(
    struct hitrace__shelves *shelves, size_t size);

void hitrace__shelves_free(struct hitrace__shelves *shelves);

#endif

/* A hash map from two 64-bit words to a value of a fixed size. */
#ifndef HITRACE_READER_MAP_H
#define HITRACE_READER_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hitrace__key {
  uint64_t a, b;
};

/* Values are 8-byte aligned, and move when an entry is added or removed. */
struct hitrace__map {
  size_t count;
  size_t value_size;
  size_t capacity;
  unsigned char *slots;
  unsigned char *tags;
};

/* Allocates nothing until the first entry. */
void hitrace__map_init(struct hitrace__map *map, size_t value_size);
/* Leaves the map empty and usable. */
void hitrace__map_free(struct hitrace__map *map);
/* Removes every entry and keeps the memory. */
void hitrace__map_clear(struct hitrace__map *map);

/* Returns the value, or NULL. */
void *hitrace__map_get(const struct hitrace__map *map, uint64_t a, uint64_t b);
/* Returns the value, which is zeroed if new, or NULL when out of memory. */
void *hitrace__map_put(struct hitrace__map *map, uint64_t a, uint64_t b);
void hitrace__map_remove(struct hitrace__map *map, uint64_t a, uint64_t b);

/* Starts to fetch the key's memory, for a call that will come soon. */
void hitrace__map_prefetch(const struct hitrace__map *map, uint64_t a,
                           uint64_t b);

/* Returns each value in turn, then NULL. `*cursor` starts at 0, and `key` can
 * be NULL. The map must not gain or lose entries meanwhile. */
void *hitrace__map_next(const struct hitrace__map *map, size_t *cursor,
                        struct hitrace__key *key);

#endif

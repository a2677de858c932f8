#include "reader/base/map.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "common/format.h"

/* Linear probing. A slot's tag is 0 if it is free, and otherwise has some bits
 * of the hash, so that most misses touch no slot. */
enum { FIRST_CAPACITY = 16, TAG_USED = 0x80, TAG_SHIFT = 57 };
enum { HUGE_PAGE = 2 << 20 };

static uint64_t hash_of(uint64_t a, uint64_t b) {
  /* The golden ratio keeps two small words from cancelling out. */
  return hitrace__mix(a + b * UINT64_C(0x9e3779b97f4a7c15));
}

static unsigned char tag_of(uint64_t hash) {
  return (unsigned char)(TAG_USED | hash >> TAG_SHIFT);
}

static size_t slot_size(const struct hitrace__map *map) {
  return sizeof(struct hitrace__key) + map->value_size;
}

static struct hitrace__key *slot_at(const struct hitrace__map *map, size_t at) {
  return (struct hitrace__key *)(map->slots + at * slot_size(map));
}

/* Returns the key's slot, or the free one where it would go. */
static inline size_t probe(const struct hitrace__map *map, uint64_t a,
                           uint64_t b) {
  const uint64_t hash = hash_of(a, b);
  const size_t mask = map->capacity - 1;
  size_t at = hash & mask;
  for (; map->tags[at] != 0; at = (at + 1) & mask) {
    if (map->tags[at] != tag_of(hash)) continue;
    const struct hitrace__key *key = slot_at(map, at);
    if (key->a == a && key->b == b) break;
  }
  return at;
}

/* Slots are used at random, so with small pages most uses would miss the TLB.
 */
static void prefer_huge_pages(char *memory, size_t size) {
  const size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
  if (size < skipped + HUGE_PAGE) return;
  (void)madvise(memory + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE,
                MADV_HUGEPAGE);
}

static bool grow(struct hitrace__map *map) {
  const struct hitrace__map old = *map;
  const size_t capacity = old.capacity != 0 ? old.capacity * 2 : FIRST_CAPACITY;
  void *slots = calloc(capacity, slot_size(map) + 1);
  if (slots == NULL) return false;
  prefer_huge_pages(slots, capacity * (slot_size(map) + 1));
  map->capacity = capacity;
  map->slots = slots;
  map->tags = map->slots + capacity * slot_size(map);

  for (size_t from = 0; from < old.capacity; from++) {
    if (old.tags[from] == 0) continue;
    const struct hitrace__key *key = slot_at(&old, from);
    const size_t to = probe(map, key->a, key->b);
    map->tags[to] = old.tags[from];
    memcpy(slot_at(map, to), key, slot_size(map));
  }
  free(old.slots);
  return true;
}

void hitrace__map_init(struct hitrace__map *map, size_t value_size) {
  const size_t word = sizeof(uint64_t);
  *map = (struct hitrace__map){
      .value_size = (value_size + word - 1) / word * word,
  };
}

void hitrace__map_free(struct hitrace__map *map) {
  free(map->slots);
  hitrace__map_init(map, map->value_size);
}

void hitrace__map_clear(struct hitrace__map *map) {
  if (map->count != 0) memset(map->tags, 0, map->capacity);
  map->count = 0;
}

void *hitrace__map_get(const struct hitrace__map *map, uint64_t a, uint64_t b) {
  if (map->count == 0) return NULL;
  const size_t at = probe(map, a, b);
  return map->tags[at] != 0 ? slot_at(map, at) + 1 : NULL;
}

void *hitrace__map_put(struct hitrace__map *map, uint64_t a, uint64_t b) {
  if (map->capacity == 0 && !grow(map)) return NULL;
  size_t at = probe(map, a, b);
  if (map->tags[at] != 0) return slot_at(map, at) + 1;

  if (map->count >= map->capacity / 4 * 3) {
    if (!grow(map)) return NULL;
    at = probe(map, a, b);
  }
  struct hitrace__key *key = slot_at(map, at);
  *key = (struct hitrace__key){a, b};
  map->tags[at] = tag_of(hash_of(a, b));
  map->count++;
  return memset(key + 1, 0, map->value_size);
}

void hitrace__map_remove(struct hitrace__map *map, uint64_t a, uint64_t b) {
  if (map->count == 0) return;
  size_t hole = probe(map, a, b);
  if (map->tags[hole] == 0) return;

  /* Moves back each later entry that the hole would hide. */
  const size_t mask = map->capacity - 1;
  for (size_t at = (hole + 1) & mask; map->tags[at] != 0;
       at = (at + 1) & mask) {
    const struct hitrace__key *key = slot_at(map, at);
    const size_t home = hash_of(key->a, key->b) & mask;
    if (((at - home) & mask) < ((at - hole) & mask)) continue;
    memcpy(slot_at(map, hole), key, slot_size(map));
    map->tags[hole] = map->tags[at];
    hole = at;
  }
  map->tags[hole] = 0;
  map->count--;
}

void hitrace__map_prefetch(const struct hitrace__map *map, uint64_t a,
                           uint64_t b) {
  if (map->count == 0) return;
  const size_t at = hash_of(a, b) & (map->capacity - 1);
  __builtin_prefetch(map->tags + at);
  __builtin_prefetch(slot_at(map, at));
  __builtin_prefetch(slot_at(map, at + 1) + 1);
}

void *hitrace__map_next(const struct hitrace__map *map, size_t *cursor,
                        struct hitrace__key *key) {
  while (*cursor < map->capacity) {
    const size_t at = (*cursor)++;
    if (map->tags[at] == 0) continue;
    if (key != NULL) *key = *slot_at(map, at);
    return slot_at(map, at) + 1;
  }
  return NULL;
}

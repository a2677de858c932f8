#ifndef HITRACE_READER_ARRAY_H
#define HITRACE_READER_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* A growing array of items of one size. Zero is empty; free() `items`. */
struct hitrace__array {
  void *items;
  size_t count;
  size_t capacity;
};

bool hitrace__array_grow(struct hitrace__array *array, size_t item_size,
                         size_t count);

/* Makes room for `count` items in all. Returns false when out of memory. Items
 * can move. */
static inline bool hitrace__array_reserve(struct hitrace__array *array,
                                          size_t item_size, size_t count) {
  return count <= array->capacity ||
         hitrace__array_grow(array, item_size, count);
}

/* Appends a zeroed item and returns it, or NULL when out of memory. Earlier
 * items can move. */
static inline void *hitrace__array_push(struct hitrace__array *array,
                                        size_t item_size) {
  if (!hitrace__array_reserve(array, item_size, array->count + 1)) return NULL;
  char *item = (char *)array->items + array->count++ * item_size;
  return memset(item, 0, item_size);
}

/* Gives back the room that no item uses. */
void hitrace__array_shrink(struct hitrace__array *array, size_t item_size);

#endif

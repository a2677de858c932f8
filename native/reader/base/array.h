#ifndef HITRACE_READER_ARRAY_H
#define HITRACE_READER_ARRAY_H

#include <stddef.h>

/* A growing array of items of one size. Zero is empty; free() `items`. */
struct hitrace__array {
  void *items;
  size_t count;
  size_t capacity;
};

/* Appends a zeroed item and returns it, or NULL when out of memory. Earlier
 * items can move. */
void *hitrace__array_push(struct hitrace__array *array, size_t item_size);

#endif

#include "reader/base/array.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 4 };

bool hitrace__array_grow(struct hitrace__array *array, size_t item_size,
                         size_t count) {
  size_t capacity = array->capacity != 0 ? array->capacity * 2 : FIRST_CAPACITY;
  if (capacity < count) capacity = count;
  void *items = reallocarray(array->items, capacity, item_size);
  if (items == NULL) return false;
  array->items = items;
  array->capacity = capacity;
  return true;
}

void hitrace__array_shrink(struct hitrace__array *array, size_t item_size) {
  if (array->count == 0) {
    free(array->items);
    *array = (struct hitrace__array){0};
    return;
  }
  void *items = reallocarray(array->items, array->count, item_size);
  if (items == NULL) return;
  array->items = items;
  array->capacity = array->count;
}

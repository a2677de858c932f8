#include "reader/base/array.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 4 };

void *hitrace__array_push(struct hitrace__array *array, size_t item_size) {
  if (array->count == array->capacity) {
    const size_t capacity =
        array->capacity != 0 ? array->capacity * 2 : FIRST_CAPACITY;
    void *items = reallocarray(array->items, capacity, item_size);
    if (items == NULL) return NULL;
    array->items = items;
    array->capacity = capacity;
  }
  char *item = (char *)array->items + array->count++ * item_size;
  return memset(item, 0, item_size);
}

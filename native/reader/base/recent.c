#include "reader/base/recent.h"

#include <string.h>

void hitrace__recent_init(struct hitrace__recent *recent, size_t value_size,
                          size_t limit) {
  hitrace__map_init(&recent->young, value_size);
  hitrace__map_init(&recent->old, value_size);
  recent->limit = limit;
}

void hitrace__recent_free(struct hitrace__recent *recent) {
  hitrace__map_free(&recent->young);
  hitrace__map_free(&recent->old);
}

void *hitrace__recent_put(struct hitrace__recent *recent, uint64_t a,
                          uint64_t b) {
  if (recent->young.count >= recent->limit) {
    const struct hitrace__map forgotten = recent->old;
    recent->old = recent->young;
    recent->young = forgotten;
    hitrace__map_clear(&recent->young);
  }
  const size_t count = recent->young.count;
  void *value = hitrace__map_put(&recent->young, a, b);
  if (value == NULL || recent->young.count == count) return value;
  const void *old = hitrace__map_get(&recent->old, a, b);
  if (old != NULL) memcpy(value, old, recent->old.value_size);
  return value;
}

void *hitrace__recent_get(struct hitrace__recent *recent, uint64_t a,
                          uint64_t b) {
  void *value = hitrace__map_get(&recent->young, a, b);
  if (value != NULL || hitrace__map_get(&recent->old, a, b) == NULL) {
    return value;
  }
  /* No turnover here, which would forget the entry that we want. */
  value = hitrace__map_put(&recent->young, a, b);
  if (value != NULL) {
    memcpy(value, hitrace__map_get(&recent->old, a, b), recent->old.value_size);
  }
  return value;
}

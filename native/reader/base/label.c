#include "reader/base/label.h"

#include "reader/base/glance.h"

void hitrace__labels_free(struct hitrace__labels *labels) {
  for (size_t at = 0; at < 1 << HITRACE__LABEL_CACHE_BITS; at++) {
    hitrace__label_drop(labels->cached[at]);
    labels->cached[at] = NULL;
  }
}

struct hitrace__label *hitrace__label_of(struct hitrace__labels *labels,
                                         struct hitrace__text text) {
  text = hitrace__cut(text, HITRACE__MAX_LABEL_SIZE);
  if (text.size == 0) return NULL;
  struct hitrace__label **cached =
      &labels->cached[hitrace__glance(text, HITRACE__LABEL_CACHE_BITS)];
  if (hitrace__text_equal(hitrace__label_text(*cached), text)) {
    return hitrace__label_hold(*cached);
  }
  struct hitrace__label *label = malloc(sizeof *label + text.size);
  labels->failed |= label == NULL;
  if (label == NULL) return NULL;
  *label =
      (struct hitrace__label){hitrace__text_hash(text), 1, (uint32_t)text.size};
  memcpy(label->bytes, text.data, text.size);
  hitrace__label_drop(*cached);
  *cached = label;
  return hitrace__label_hold(label);
}

struct hitrace__label *hitrace__label_joining(struct hitrace__labels *labels,
                                              const struct hitrace__text *parts,
                                              size_t count) {
  char bytes[HITRACE__MAX_LABEL_SIZE];
  size_t size = 0;
  for (size_t at = 0; at < count; at++) {
    const struct hitrace__text part =
        hitrace__cut(parts[at], sizeof bytes - size);
    if (part.size != 0) memcpy(bytes + size, part.data, part.size);
    size += part.size;
  }
  return hitrace__label_of(labels, hitrace__text_at(bytes, size));
}

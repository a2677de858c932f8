#include "reader/base/compare/nearest.h"

enum {
  MAX_OFFERED = 5000,
  /* A text that holds the wanted one is nearer than one with a wrong letter. */
  EDIT_COST = 16,
  SURROUNDING_COST = 1,
};

void hitrace__nearest_init(struct hitrace__nearest *nearest,
                           struct hitrace__text wanted) {
  *nearest = (struct hitrace__nearest){
      .wanted = hitrace__cut(wanted, HITRACE__MAX_LABEL_SIZE)};
  hitrace__map_init(&nearest->offered, 0);
}

void hitrace__nearest_free(struct hitrace__nearest *nearest) {
  hitrace__map_free(&nearest->offered);
  while (nearest->count != 0) {
    hitrace__label_drop(nearest->best[--nearest->count].label);
  }
}

static int lower(char byte) {
  return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
}

static unsigned least(unsigned a, unsigned b) { return a < b ? a : b; }

/* The edit distance, whatever the case, with bytes around the match cheap. */
static unsigned distance_of(struct hitrace__text wanted,
                            struct hitrace__text text) {
  unsigned row[HITRACE__MAX_LABEL_SIZE + 1] = {0};
  for (unsigned at = 0; at <= text.size; at++) row[at] = at * SURROUNDING_COST;
  for (size_t done = 1; done <= wanted.size; done++) {
    const unsigned skip = done == wanted.size ? SURROUNDING_COST : EDIT_COST;
    unsigned diagonal = row[0];
    row[0] += EDIT_COST;
    for (size_t at = 1; at <= text.size; at++) {
      const bool same =
          lower(wanted.data[done - 1]) == lower(text.data[at - 1]);
      const unsigned replaced = diagonal + (same ? 0 : EDIT_COST);
      diagonal = row[at];
      row[at] = least(replaced, least(row[at] + EDIT_COST, row[at - 1] + skip));
    }
  }
  return row[text.size];
}

void hitrace__nearest_offer(struct hitrace__nearest *nearest,
                            struct hitrace__labels *labels,
                            struct hitrace__text text) {
  const size_t known = nearest->offered.count;
  if (text.size == 0 || known >= MAX_OFFERED) return;
  text = hitrace__cut(text, HITRACE__MAX_LABEL_SIZE);
  hitrace__map_put(&nearest->offered, hitrace__text_hash(text), 0);
  if (nearest->offered.count == known) return;

  const unsigned distance = distance_of(nearest->wanted, text);
  struct hitrace__near *best = nearest->best;
  if (nearest->count == HITRACE__NEAREST) {
    if (distance >= best[HITRACE__NEAREST - 1].distance) return;
    hitrace__label_drop(best[--nearest->count].label);
  }
  size_t at = nearest->count++;
  for (; at > 0 && best[at - 1].distance > distance; at--) {
    best[at] = best[at - 1];
  }
  best[at] = (struct hitrace__near){hitrace__label_of(labels, text), distance};
}

void hitrace__put_nearest(struct hitrace__output *out,
                          const struct hitrace__nearest *nearest) {
  for (size_t at = 0; at < nearest->count; at++) {
    const struct hitrace__text text =
        hitrace__label_text(nearest->best[at].label);
    hitrace__put(out, at == 0 ? "'" : ", '");
    hitrace__put_bytes(out, text.data, text.size);
    hitrace__put_char(out, '\'');
  }
}

#include "reader/base/name_table.h"

#include <stdlib.h>

#include "reader/base/glance.h"

void hitrace__name_table_init(struct hitrace__name_table *table) {
  *table = (struct hitrace__name_table){0};
  hitrace__map_init(&table->numbers, sizeof(uint32_t));
}

void hitrace__name_table_free(struct hitrace__name_table *table) {
  for (uint32_t number = 0; number < table->texts.count; number++) {
    free((void *)hitrace__name_table_text(table, number).data);
  }
  free(table->texts.items);
  hitrace__map_free(&table->numbers);
  hitrace__name_table_init(table);
}

/* A key is the hash and a count of earlier texts with that hash. For a new
 * text, leaves `*key` where it would go. */
static uint32_t search(const struct hitrace__name_table *table,
                       struct hitrace__text text, struct hitrace__key *key) {
  const uint32_t guess =
      table->likely[hitrace__glance(text, HITRACE__NAME_GUESS_BITS)];
  if (guess < table->texts.count &&
      hitrace__text_equal(hitrace__name_table_text(table, guess), text)) {
    return guess;
  }
  for (*key = (struct hitrace__key){hitrace__text_hash(text), 0};; key->b++) {
    const uint32_t *number = hitrace__map_get(&table->numbers, key->a, key->b);
    if (number == NULL) return HITRACE__NO_NAME;
    if (hitrace__text_equal(hitrace__name_table_text(table, *number), text)) {
      return *number;
    }
  }
}

uint32_t hitrace__name_table_find(const struct hitrace__name_table *table,
                                  struct hitrace__text text) {
  struct hitrace__key key;
  return search(table, text, &key);
}

uint32_t hitrace__name_table_add(struct hitrace__name_table *table,
                                 struct hitrace__text text) {
  struct hitrace__key key = {0};
  const uint32_t found = search(table, text, &key);
  if (found != HITRACE__NO_NAME) return found;

  struct hitrace__text *kept = hitrace__array_push(&table->texts, sizeof *kept);
  if (kept == NULL) return HITRACE__NO_NAME;
  char *copy = calloc(text.size + 1, 1);
  uint32_t *number =
      copy != NULL ? hitrace__map_put(&table->numbers, key.a, key.b) : NULL;
  if (number == NULL) {
    free(copy);
    table->texts.count--;
    return HITRACE__NO_NAME;
  }
  if (text.size != 0) memcpy(copy, text.data, text.size);
  *kept = (struct hitrace__text){copy, text.size};
  table->bytes += text.size;
  *number = (uint32_t)(table->texts.count - 1);
  table->likely[hitrace__glance(text, HITRACE__NAME_GUESS_BITS)] = *number;
  return *number;
}

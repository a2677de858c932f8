/* Keeps one copy of each distinct text, numbered from 0 in order of arrival. */
#ifndef HITRACE_READER_NAME_TABLE_H
#define HITRACE_READER_NAME_TABLE_H

#include "common/text.h"
#include "reader/base/array.h"
#include "reader/base/map.h"

#define HITRACE__NO_NAME UINT32_MAX

enum { HITRACE__NAME_GUESS_BITS = 10 };

/* It has no limit of its own: callers bound `texts.count` or `bytes`. */
struct hitrace__name_table {
  struct hitrace__array texts;
  size_t bytes;
  struct hitrace__map numbers;
  /* Guesses, by hitrace__glance, that spare most searches. */
  uint32_t likely[1 << HITRACE__NAME_GUESS_BITS];
};

void hitrace__name_table_init(struct hitrace__name_table *table);
/* Leaves the table empty and usable. */
void hitrace__name_table_free(struct hitrace__name_table *table);

/* Returns the text's number, or HITRACE__NO_NAME if it has none. */
uint32_t hitrace__name_table_find(const struct hitrace__name_table *table,
                                  struct hitrace__text text);
/* Returns the text's number, or HITRACE__NO_NAME when out of memory. */
uint32_t hitrace__name_table_add(struct hitrace__name_table *table,
                                 struct hitrace__text text);

/* The bytes last as long as the table. */
static inline struct hitrace__text hitrace__name_table_text(
    const struct hitrace__name_table *table, uint32_t number) {
  return ((const struct hitrace__text *)table->texts.items)[number];
}

#endif

/* How numbers and texts get onto the page: in blocks that a browser neither
 * runs nor shows. js/tools/view/page/data/columns.js reads them.
 *
 * A column is a list of integers. Each is written in digits of base 32, lowest
 * first, as the characters from `?` on, with 32 added to all but the last. The
 * lowest bit is the sign. Minus zero and then a count repeats the previous
 * integer. A space ends each stretch of 2,048 integers, which can be read by
 * itself. No digit is `<` or `&`, so a column can be plain text, which
 * browsers read faster than a script's.
 */
#ifndef HITRACE_READER_VIEW_COLUMNS_H
#define HITRACE_READER_VIEW_COLUMNS_H

#include "reader/base/name_table.h"
#include "reader/view/page_job.h"

/* The page being written, and what all its parts share. */
struct hitrace__sheet {
  const struct hitrace__page_job *job;
  struct hitrace__output out;
  int64_t origin_ns; /* the page counts time from here */
  struct hitrace__name_table texts;
  struct hitrace__output scratch; /* for making a text */
  bool failed;                    /* out of memory */
  bool is_cancelled;
};

/* Returns false once the job has failed or was cancelled. */
bool hitrace__sheet_flush(struct hitrace__sheet *sheet,
                          const struct hitrace__reader *reader);

static inline int64_t hitrace__sheet_time(const struct hitrace__sheet *sheet,
                                          int64_t time_ns) {
  return (int64_t)((uint64_t)time_ns - (uint64_t)sheet->origin_ns);
}

/* These return the number of a text, which is 0 for the empty one. The second
 * takes what is in `scratch`. */
int32_t hitrace__sheet_text(struct hitrace__sheet *sheet,
                            struct hitrace__text text);
int32_t hitrace__sheet_scratch(struct hitrace__sheet *sheet);
int32_t hitrace__sheet_chain_id(struct hitrace__sheet *sheet, uint64_t chain);

/* As hitrace__array_push, but it notes a failure. */
void *hitrace__sheet_push(struct hitrace__sheet *sheet,
                          struct hitrace__array *array, size_t item_size);

/* The item of `array` with that key, which is zeroed if new, or NULL. `numbers`
 * maps keys to an int32_t. */
void *hitrace__sheet_item(struct hitrace__sheet *sheet,
                          struct hitrace__map *numbers, struct hitrace__key key,
                          struct hitrace__array *array, size_t item_size);

/* Which member of an array's items makes a column. It is an int64_t, an int32_t
 * or a uint8_t. */
struct hitrace__column {
  const char *name;
  size_t item_size, offset, width;
  /* Each is written as its difference from the one before. */
  bool in_steps;
};

#define HITRACE__COLUMN(name, type, member)                               \
  {                                                                       \
    name, sizeof(type), offsetof(type, member), sizeof((type){0}.member), \
        false                                                             \
  }
#define HITRACE__STEPS(name, type, member) \
  { name, sizeof(type), offsetof(type, member), sizeof((type){0}.member), true }

/* `columns` ends with one that has no name. */
void hitrace__put_columns(struct hitrace__sheet *sheet,
                          const struct hitrace__array *array,
                          const struct hitrace__column *columns);

/* Writes every text so far, in lists of JSON strings. */
void hitrace__put_texts(struct hitrace__sheet *sheet);

#endif

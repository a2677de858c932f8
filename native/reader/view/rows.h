/* The slices and points on a page, as js/tools/view/page/data/rows.js reads
 * them. They arrive as they close, and are written in order of their start. */
#ifndef HITRACE_READER_VIEW_ROWS_H
#define HITRACE_READER_VIEW_ROWS_H

#include "reader/analysis/stalls.h"
#include "reader/view/fields.h"

enum hitrace__row_type {
  HITRACE__ROW_SYNC,
  HITRACE__ROW_ASYNC,
  HITRACE__ROW_STALL,
  HITRACE__ROW_LOG,
  HITRACE__ROW_APP_EVENT,
  HITRACE__ROW_SLICE_EVENT,
  HITRACE__ROW_COUNTER,
  HITRACE__ROW_SUBMIT,
  HITRACE__ROW_RUN,
  HITRACE__ROW_FOLLOWS, /* its name is the other chain's id */
};

struct hitrace__page_row {
  int64_t start;
  int64_t amount; /* a duration, or a counter's value */
  /* A message's span, the number that pairs a SUBMIT with its RUNs, or a
   * stall's stack.
   */
  int64_t tag;
  uint64_t id, parent_id, chain_id;
  int32_t arrival; /* counts from 0 */
  int32_t name, thread;
  int32_t field_count, fields_end;
  int32_t up;    /* how many rows before it its parent is, once sorted */
  int32_t chain; /* its index, or -1: see hitrace__page_chains_join */
  uint8_t type;
  /* A slice's outcome, a log line's level, or 1 for a link of a slice. */
  uint8_t state;
  uint8_t flags;
};

struct hitrace__page_thread {
  const struct hitrace__process *process;
  uint32_t tid;
  const char *name; /* NULL if it wrote nothing */
};

struct hitrace__page_rows {
  struct hitrace__sheet *sheet;
  struct hitrace__array list, threads;
  struct hitrace__fields fields;
  struct hitrace__map thread_numbers;
  /* Once sorted: a row's index by its arrival, and by its slice's id. */
  int32_t *indices;
  struct hitrace__map slices;
};

void hitrace__page_rows_init(struct hitrace__page_rows *rows,
                             struct hitrace__sheet *sheet);
void hitrace__page_rows_free(struct hitrace__page_rows *rows);

/* Whether the event makes a row. A slice does when it closes. */
bool hitrace__makes_row(const struct hitrace__event *event);

/* Returns the arrival of the event's own row. */
int32_t hitrace__page_rows_add(struct hitrace__page_rows *rows,
                               const struct hitrace__event *event);
void hitrace__page_rows_add_stall(struct hitrace__page_rows *rows,
                                  const struct hitrace__stall *stall,
                                  int32_t stack);

/* After the last row. */
void hitrace__page_rows_sort(struct hitrace__page_rows *rows);
/* Once sorted. -1 if the slice is not on the page. */
int32_t hitrace__row_of_slice(const struct hitrace__page_rows *rows,
                              uint64_t slice_id);

void hitrace__put_page_rows(const struct hitrace__page_rows *rows);

#endif

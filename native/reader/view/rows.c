#include "reader/view/rows.h"

#include <stdlib.h>

#include "common/format.h"
#include "reader/model/json.h"
#include "reader/report/wording.h"

enum { FAILED = 1, REMOTE_PARENT = 2, CANCELLED = 4, VALUE_IS_TEXT = 8 };

void hitrace__page_rows_init(struct hitrace__page_rows *rows,
                             struct hitrace__sheet *sheet) {
  *rows = (struct hitrace__page_rows){.sheet = sheet};
  hitrace__fields_init(&rows->fields, sheet);
  hitrace__map_init(&rows->thread_numbers, sizeof(int32_t));
  hitrace__map_init(&rows->slices, sizeof(int32_t));
}

void hitrace__page_rows_free(struct hitrace__page_rows *rows) {
  free(rows->list.items);
  free(rows->threads.items);
  free(rows->indices);
  hitrace__fields_free(&rows->fields);
  hitrace__map_free(&rows->thread_numbers);
  hitrace__map_free(&rows->slices);
}

static int32_t number_of(struct hitrace__page_rows *rows,
                         struct hitrace__page_thread thread) {
  const struct hitrace__key key = {thread.process->index, thread.tid};
  struct hitrace__page_thread *kept = hitrace__sheet_item(
      rows->sheet, &rows->thread_numbers, key, &rows->threads, sizeof thread);
  if (kept == NULL) return 0;
  if (kept->name == NULL) *kept = thread;
  return (int32_t)(kept - (struct hitrace__page_thread *)rows->threads.items);
}

/* Its fields are those that were added since the previous row. */
static void keep(struct hitrace__page_rows *rows,
                 struct hitrace__page_row row) {
  const struct hitrace__page_row *list = rows->list.items;
  row.arrival = (int32_t)rows->list.count;
  row.fields_end = (int32_t)rows->fields.list.count;
  row.field_count =
      row.fields_end - (row.arrival > 0 ? list[row.arrival - 1].fields_end : 0);
  struct hitrace__page_row *added =
      hitrace__sheet_push(rows->sheet, &rows->list, sizeof row);
  if (added != NULL) *added = row;
}

static void add_attached(struct hitrace__page_rows *rows,
                         const struct hitrace__slice *slice,
                         struct hitrace__page_row row, bool are_links) {
  struct hitrace__sheet *sheet = rows->sheet;
  struct hitrace__text rest = are_links ? slice->links : slice->events;
  struct hitrace__slice_event event;
  row.parent_id = slice->id;
  row.type = are_links ? HITRACE__ROW_FOLLOWS : HITRACE__ROW_SLICE_EVENT;
  row.state = are_links;
  while (hitrace__next_slice_event(&rest, &event)) {
    row.start = hitrace__sheet_time(sheet, event.time_ns);
    row.name = are_links ? hitrace__sheet_chain_id(sheet, event.trace.low)
                         : hitrace__sheet_text(sheet, event.name);
    hitrace__fields_of_attributes(&rows->fields, event.attributes,
                                  event.dropped);
    keep(rows, row);
  }
}

static void add_slice(struct hitrace__page_rows *rows,
                      const struct hitrace__slice *slice,
                      struct hitrace__page_row plain) {
  struct hitrace__page_row row = plain;
  const uint64_t ns =
      hitrace__elapsed(slice->begin.time_ns, hitrace__open_until(slice));
  row.id = slice->id;
  row.type = slice->async ? HITRACE__ROW_ASYNC : HITRACE__ROW_SYNC;
  row.state = (uint8_t)slice->outcome;
  row.amount = ns > INT64_MAX ? INT64_MAX : (int64_t)ns;
  row.flags = (slice->failed ? FAILED : 0) |
              (slice->remote_parent ? REMOTE_PARENT : 0) |
              (slice->cancelled ? CANCELLED : 0);
  hitrace__put_title(&rows->sheet->scratch, slice->name,
                     hitrace__request_path(slice));
  row.name = hitrace__sheet_scratch(rows->sheet);
  hitrace__fields_of_slice(&rows->fields, slice);
  keep(rows, row);
  add_attached(rows, slice, plain, false);
  add_attached(rows, slice, plain, true);
}

static void fill_counter(struct hitrace__sheet *sheet,
                         struct hitrace__page_row *row,
                         const struct hitrace__event *event) {
  row->type = HITRACE__ROW_COUNTER;
  row->name = hitrace__sheet_text(sheet, event->name);
  row->amount = event->value.integer;
  if (event->real) {
    hitrace__put_double(&sheet->scratch, event->value.real);
  } else if (!hitrace__is_safe_integer(row->amount)) {
    hitrace__put_int(&sheet->scratch, row->amount);
  } else {
    return;
  }
  row->flags = VALUE_IS_TEXT;
  row->amount = hitrace__sheet_scratch(sheet);
}

static void fill_message(struct hitrace__page_rows *rows,
                         struct hitrace__page_row *row,
                         const struct hitrace__event *event) {
  const bool is_log = event->type == HITRACE__READ_LOG;
  row->type = is_log ? HITRACE__ROW_LOG : HITRACE__ROW_APP_EVENT;
  row->tag = event->id.span;
  row->state = is_log ? hitrace__log_level(event) : 0;
  row->name = hitrace__sheet_text(
      rows->sheet, is_log ? hitrace__event_details(event).text : event->name);
  hitrace__fields_of_message(&rows->fields, event);
}

static void fill_link(struct hitrace__sheet *sheet,
                      struct hitrace__page_row *row,
                      const struct hitrace__event *link) {
  if (link->detail == HITRACE__LINK_FOLLOWS) {
    row->type = HITRACE__ROW_FOLLOWS;
    row->name =
        hitrace__sheet_chain_id(sheet, hitrace__event_details(link).trace.low);
    return;
  }
  row->tag = (uint32_t)link->value.bits;
  row->type = link->detail == HITRACE__LINK_RUN ? HITRACE__ROW_RUN
                                                : HITRACE__ROW_SUBMIT;
}

bool hitrace__makes_row(const struct hitrace__event *event) {
  if (event->type == HITRACE__READ_LINK) {
    return event->detail == HITRACE__LINK_FOLLOWS ||
           event->detail == HITRACE__LINK_RUN ||
           event->detail == HITRACE__LINK_SUBMIT;
  }
  return hitrace__closes_slice(event) || hitrace__is_message(event) ||
         event->type == HITRACE__READ_COUNTER;
}

int32_t hitrace__page_rows_add(struct hitrace__page_rows *rows,
                               const struct hitrace__event *event) {
  const int32_t arrival = (int32_t)rows->list.count;
  const struct hitrace__event *first =
      event->slice != NULL ? &event->slice->begin : event;
  const struct hitrace__thread *thread = first->thread;
  struct hitrace__page_row row = {
      .start = hitrace__sheet_time(rows->sheet, first->time_ns),
      .thread = number_of(
          rows, (struct hitrace__page_thread){thread->process, thread->tid,
                                              thread->name}),
  };
  if (event->type != HITRACE__READ_COUNTER) {
    row.chain_id = first->id.chain;
    row.parent_id = first->parent_id;
  }
  if (event->slice != NULL) {
    add_slice(rows, event->slice, row);
    return arrival;
  }
  if (event->type == HITRACE__READ_COUNTER) {
    fill_counter(rows->sheet, &row, event);
  } else if (event->type == HITRACE__READ_LINK) {
    fill_link(rows->sheet, &row, event);
  } else {
    fill_message(rows, &row, event);
  }
  keep(rows, row);
  return arrival;
}

void hitrace__page_rows_add_stall(struct hitrace__page_rows *rows,
                                  const struct hitrace__stall *stall,
                                  int32_t stack) {
  const struct hitrace__page_thread thread = {stall->process, stall->tid, NULL};
  hitrace__put_stall_culprit(&rows->sheet->scratch, stall);
  keep(rows, (struct hitrace__page_row){
                 .type = HITRACE__ROW_STALL,
                 .name = hitrace__sheet_scratch(rows->sheet),
                 .start = hitrace__sheet_time(rows->sheet, stall->start_ns),
                 .amount = (int64_t)(stall->duration_ns & INT64_MAX),
                 .state = stall->ongoing ? HITRACE__OUTCOME_UNFINISHED
                                         : HITRACE__OUTCOME_ENDED,
                 .tag = stack,
                 .chain_id = stall->chain,
                 .thread = number_of(rows, thread),
             });
}

static int earliest_first(const void *left, const void *right) {
  const struct hitrace__page_row *a = left;
  const struct hitrace__page_row *b = right;
  if (a->start != b->start) return a->start < b->start ? -1 : 1;
  const bool is_slice = a->type <= HITRACE__ROW_STALL;
  if (is_slice != (b->type <= HITRACE__ROW_STALL)) return is_slice ? -1 : 1;
  if (!is_slice) return a->arrival - b->arrival;
  if (a->amount != b->amount) return a->amount > b->amount ? -1 : 1;
  return b->arrival - a->arrival; /* the outer one closes last */
}

int32_t hitrace__row_of_slice(const struct hitrace__page_rows *rows,
                              uint64_t slice_id) {
  const int32_t *index = hitrace__map_get(&rows->slices, slice_id, 0);
  return index != NULL ? *index : -1;
}

/* Puts the fields in the order of their rows, too. */
void hitrace__page_rows_sort(struct hitrace__page_rows *rows) {
  struct hitrace__page_row *list = rows->list.items;
  const int32_t count = (int32_t)rows->list.count;
  struct hitrace__array *fields = &rows->fields.list;
  int32_t *sorted = calloc(fields->count + 1, sizeof *sorted);
  rows->indices = calloc(rows->list.count + 1, sizeof *rows->indices);
  rows->sheet->failed |= sorted == NULL || rows->indices == NULL;
  if (rows->sheet->failed || count == 0) {
    free(sorted);
    return;
  }
  qsort(list, rows->list.count, sizeof *list, earliest_first);
  for (int32_t index = 0, end = 0; index < count; index++) {
    struct hitrace__page_row *row = &list[index];
    for (int32_t back = row->field_count; back > 0; back--) {
      sorted[end++] = ((const int32_t *)fields->items)[row->fields_end - back];
    }
    row->fields_end = end;
    rows->indices[row->arrival] = index;
    if (row->id == 0) continue;
    int32_t *known = hitrace__map_put(&rows->slices, row->id, 0);
    rows->sheet->failed |= known == NULL;
    if (known != NULL) *known = index;
  }
  free(fields->items);
  *fields = (struct hitrace__array){sorted, fields->count, fields->count};
  for (int32_t index = 0; index < count; index++) {
    const int32_t parent = hitrace__row_of_slice(rows, list[index].parent_id);
    list[index].up = parent < 0 ? 0 : index - parent;
  }
}

void hitrace__put_page_rows(const struct hitrace__page_rows *rows) {
  typedef struct hitrace__page_row row;
  static const struct hitrace__column columns[] = {
      HITRACE__STEPS("rows.start", row, start),
      HITRACE__COLUMN("rows.amount", row, amount),
      HITRACE__COLUMN("rows.type", row, type),
      HITRACE__COLUMN("rows.state", row, state),
      HITRACE__COLUMN("rows.flags", row, flags),
      HITRACE__COLUMN("rows.name", row, name),
      HITRACE__STEPS("rows.chain", row, chain),
      HITRACE__COLUMN("rows.thread", row, thread),
      HITRACE__COLUMN("rows.up", row, up),
      HITRACE__COLUMN("rows.tag", row, tag),
      HITRACE__STEPS("rows.fieldsEnd", row, fields_end),
      {0},
  };
  hitrace__put_columns(rows->sheet, &rows->list, columns);
  hitrace__put_fields(&rows->fields);
}

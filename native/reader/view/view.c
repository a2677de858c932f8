#include "reader/view/view.h"

#include <stdlib.h>

#include "common/format.h"
#include "reader/model/json.h"

enum {
  STEP_TEXT_BYTES = 4 * 1024 * 1024,
  DOMAIN_DIGITS = 4,
};

enum row_type {
  ROW_SYNC,
  ROW_ASYNC,
  ROW_LOG,
  ROW_APP_EVENT,
  ROW_COUNTER,
  ROW_SUBMIT,
  ROW_RUN,
  ROW_FOLLOWS,
  ROW_THINNED, /* its chain lacks some events */
};

enum { ROW_FAILED = 1, ROW_REMOTE_PARENT = 2, ROW_NAMES_CHAIN = 4 };

struct row {
  double start; /* nanoseconds into the recording */
  double end;   /* or a counter's value */
  /* Texts. `fields` is a JSON list of labels and values, without brackets. */
  uint32_t name, fields, chain, thread;
  /* Slices in chains have serial numbers, from 1. */
  uint32_t serial, parent;
  uint32_t span; /* or the number that pairs a SUBMIT with its RUNs */
  uint8_t type;
  uint8_t state; /* a slice's outcome, or the letter of a log's level */
  uint16_t flags;
};

_Static_assert(sizeof(struct row) == 48, "the page knows this layout");

static uint32_t intern(struct hitrace__view *view, struct hitrace__text text) {
  if (text.size == 0) return 0;
  const size_t known = view->names.texts.count;
  const uint32_t number = hitrace__name_table_add(&view->names, text);
  view->failed |= number == HITRACE__NO_NAME;
  if (number == known) {
    const uint32_t size = (uint32_t)text.size;
    hitrace__put_bytes(&view->texts, &size, sizeof size);
    hitrace__put_bytes(&view->texts, text.data, text.size);
  }
  return number + 1;
}

static uint32_t intern_scratch(struct hitrace__view *view) {
  const struct hitrace__text text = {view->scratch.data, view->scratch.size};
  view->scratch.size = 0;
  return intern(view, text);
}

static void put_label(struct hitrace__output *out, struct hitrace__text label) {
  if (out->size != 0) hitrace__put_char(out, ',');
  hitrace__put_json(out, label);
  hitrace__put_char(out, ',');
}

static void put_field(struct hitrace__output *out, const char *label,
                      struct hitrace__text value) {
  if (value.size == 0) return;
  put_label(out, hitrace__text_of(label));
  hitrace__put_json(out, value);
}

/* In quotes, since JSON's numbers lose digits. */
static void put_integer(struct hitrace__output *out, struct hitrace__text label,
                        int64_t value) {
  put_label(out, label);
  hitrace__put_char(out, '"');
  hitrace__put_int(out, value);
  hitrace__put_char(out, '"');
}

static void put_attributes(struct hitrace__output *out,
                           struct hitrace__text fields) {
  struct hitrace__attribute attribute;
  while (hitrace__next_attribute(&fields, &attribute)) {
    if (attribute.is_integer) {
      put_integer(out, attribute.key, attribute.integer);
    } else {
      put_label(out, attribute.key);
      hitrace__put_json(out, attribute.string);
    }
  }
}

static void put_foreign_trace(struct hitrace__output *out,
                              const struct hitrace__read_id *id) {
  if (!hitrace__is_foreign(id)) return;
  put_label(out, hitrace__text_of("Trace id"));
  hitrace__put_char(out, '"');
  hitrace__put_trace_id(out, id->trace);
  hitrace__put_char(out, '"');
}

static uint32_t chain_text(struct hitrace__view *view, uint64_t chain) {
  const uint64_t mask = (UINT64_C(1) << 4 * HITRACE__CHAIN_DIGITS) - 1;
  hitrace__put_hex(&view->scratch, chain & mask, HITRACE__CHAIN_DIGITS);
  return intern_scratch(view);
}

static uint32_t thread_text(struct hitrace__view *view,
                            const struct hitrace__thread *thread) {
  uint32_t *text = hitrace__map_put(&view->threads, thread->index, 0);
  view->failed |= text == NULL;
  if (text == NULL || *text != 0) return text != NULL ? *text : 0;
  const struct hitrace__process *process = thread->process;
  struct hitrace__output *out = &view->scratch;
  put_integer(out, hitrace__text_of("index"), thread->index);
  put_integer(out, hitrace__text_of("tid"), thread->tid);
  put_field(out, "name", hitrace__text_of(thread->name));
  put_integer(out, hitrace__text_of("process"), process->index);
  put_integer(out, hitrace__text_of("pid"), process->pid);
  put_field(out, "label", hitrace__text_of(process->label));
  put_field(out, "service", hitrace__text_of(process->service));
  put_field(out, "host", hitrace__text_of(process->host));
  return *text = intern_scratch(view);
}

/* A parent's row comes after its children's, so either can ask first. */
static uint32_t serial_of(struct hitrace__view *view, uint64_t slice_id) {
  if (slice_id == 0) return 0;
  uint32_t *serial = hitrace__map_put(&view->serials, slice_id, 0);
  view->failed |= serial == NULL;
  if (serial == NULL) return 0;
  if (*serial == 0) *serial = (uint32_t)view->serials.count;
  return *serial;
}

static double time_of(const struct hitrace__view *view, int64_t time_ns) {
  return (double)(int64_t)((uint64_t)time_ns - (uint64_t)view->origin_ns);
}

static void fill_slice(struct hitrace__view *view, struct row *row,
                       const struct hitrace__event *end) {
  const struct hitrace__slice *slice = end->slice;
  const struct hitrace__event *begin = &slice->begin;
  row->type = slice->async ? ROW_ASYNC : ROW_SYNC;
  row->state = (uint8_t)slice->outcome;
  row->flags = (slice->failed ? ROW_FAILED : 0) |
               (slice->remote_parent ? ROW_REMOTE_PARENT : 0);
  row->name = intern(view, slice->name);
  row->end = time_of(view, hitrace__open_until(slice));
  if (begin->id.valid) row->serial = serial_of(view, slice->id);

  struct hitrace__output *out = &view->scratch;
  const struct hitrace__details details = hitrace__event_details(begin);
  const char *kind = hitrace__kind_name(begin);
  put_field(out, "Error", hitrace__event_details(end).error);
  if (kind != NULL) put_field(out, "Kind", hitrace__text_of(kind));
  if (hitrace__has_task_id(slice)) {
    put_integer(out, hitrace__text_of("Task id"), begin->value.integer);
  }
  put_field(out, "Category", details.category);
  put_field(out, "Arguments", details.args);
  put_attributes(out, begin->fields);
  put_attributes(out, end->fields);
  if (slice->remote_parent) put_foreign_trace(out, &begin->id);
}

static void fill_counter(struct hitrace__view *view, struct row *row,
                         const struct hitrace__event *event) {
  const int64_t integer = event->value.integer;
  row->type = ROW_COUNTER;
  row->name = intern(view, event->name);
  row->end = event->real ? event->value.real : (double)integer;
  if (!event->real && !hitrace__is_safe_integer(integer)) {
    put_integer(&view->scratch, hitrace__text_of("Value"), integer);
  }
}

static void fill_message(struct hitrace__view *view, struct row *row,
                         const struct hitrace__event *event) {
  struct hitrace__output *out = &view->scratch;
  const struct hitrace__details details = hitrace__event_details(event);
  if (event->type == HITRACE__READ_APP_EVENT) {
    row->type = ROW_APP_EVENT;
    row->name = intern(view, event->name);
    put_field(out, "Domain", details.category);
    put_field(out, "Parameters", details.text);
    return;
  }
  row->type = ROW_LOG;
  row->state = (uint8_t)hitrace__log_letter(event);
  row->name = intern(view, details.text);
  const struct hitrace__text chain_name = hitrace__begun_name(event);
  if (chain_name.size != 0) row->flags = ROW_NAMES_CHAIN;
  put_field(out, "Begins", chain_name);
  put_field(out, "Tag", event->name);
  put_label(out, hitrace__text_of("Domain"));
  hitrace__put(out, "\"0x");
  hitrace__put_hex(out, event->value.bits, DOMAIN_DIGITS);
  hitrace__put_char(out, '"');
}

/* Returns false for a link that the page has no use for. */
static bool fill_link(struct hitrace__view *view, struct row *row,
                      const struct hitrace__event *link) {
  if (link->detail == HITRACE__LINK_FOLLOWS) {
    row->type = ROW_FOLLOWS;
    row->name = chain_text(view, hitrace__event_details(link).trace.low);
    return true;
  }
  row->span = (uint32_t)link->value.bits;
  row->type = link->detail == HITRACE__LINK_RUN ? ROW_RUN : ROW_SUBMIT;
  return link->detail == HITRACE__LINK_RUN ||
         link->detail == HITRACE__LINK_SUBMIT;
}

static void write_event(struct hitrace__view *view,
                        const struct hitrace__event *event) {
  const enum hitrace__view_verdict verdict =
      hitrace__view_judge(&view->choice, event);
  if (verdict == HITRACE__VIEW_OMIT) return;
  const struct hitrace__event *first =
      event->slice != NULL ? &event->slice->begin : event;
  struct row row = {.start = time_of(view, first->time_ns)};
  row.end = row.start;
  row.thread = thread_text(view, first->thread);
  if (first->id.valid && event->type != HITRACE__READ_COUNTER) {
    row.chain = chain_text(view, first->id.chain);
    row.span = first->id.span;
    row.parent = serial_of(view, first->parent_id);
  }
  if (verdict == HITRACE__VIEW_OMIT_FIRST) {
    row.type = ROW_THINNED;
  } else if (event->slice != NULL) {
    fill_slice(view, &row, event);
  } else if (event->type == HITRACE__READ_COUNTER) {
    fill_counter(view, &row, event);
  } else if (event->type != HITRACE__READ_LINK) {
    fill_message(view, &row, event);
  } else if (!fill_link(view, &row, event)) {
    return;
  }
  row.fields = intern_scratch(view);
  hitrace__put_bytes(&view->rows, &row, sizeof row);
}

bool hitrace__view_survey_step(struct hitrace__view *view,
                               struct hitrace__reader *reader) {
  for (int i = 0; i < HITRACE__STEP_EVENTS && !view->failed; i++) {
    const struct hitrace__event *event = NULL;
    if (!hitrace__reader_step(reader, &event)) {
      view->failed = !hitrace__view_decide(&view->choice);
      return false;
    }
    view->failed = event != NULL && !hitrace__view_survey(&view->choice, event);
  }
  return !view->failed;
}

bool hitrace__view_write_step(struct hitrace__view *view,
                              struct hitrace__reader *reader) {
  view->origin_ns = hitrace__reader_overview(reader).started_ns;
  for (int i = 0;
       i < HITRACE__STEP_EVENTS && view->texts.size < STEP_TEXT_BYTES; i++) {
    const struct hitrace__event *event = NULL;
    if (!hitrace__reader_step(reader, &event)) return false;
    if (event != NULL) write_event(view, event);
    view->failed |=
        view->rows.failed || view->texts.failed || view->scratch.failed;
    if (view->failed) return false;
  }
  return true;
}

void hitrace__view_init(struct hitrace__view *view,
                        struct hitrace__view_size limit) {
  memset(view, 0, sizeof *view);
  hitrace__view_choice_init(&view->choice, limit);
  hitrace__name_table_init(&view->names);
  hitrace__map_init(&view->threads, sizeof(uint32_t));
  hitrace__map_init(&view->serials, sizeof(uint32_t));
}

void hitrace__view_free(struct hitrace__view *view) {
  hitrace__view_choice_free(&view->choice);
  hitrace__name_table_free(&view->names);
  hitrace__map_free(&view->threads);
  hitrace__map_free(&view->serials);
  free(view->rows.data);
  free(view->texts.data);
  free(view->scratch.data);
}

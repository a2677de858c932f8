/* OpenHarmony's ftrace text: one line for each marker. */
#include <stdlib.h>

#include "reader/base/escape.h"
#include "reader/export/export.h"
#include "reader/model/json.h"

enum {
  NS_PER_US = 1000,
  US_PER_SECOND = 1000000,
  NAME_WIDTH = 16,
  ID_WIDTH = 7,
  SECONDS_WIDTH = 5,
  CACHED_THREADS = 64,
};

/* What each of a thread's lines starts with. */
struct line_start {
  const struct hitrace__thread *thread;
  char name[NAME_WIDTH];
  struct hitrace__output text;
};

struct state {
  struct line_start starts[CACHED_THREADS];
  struct hitrace__output value; /* of an attribute, before it is escaped */
};

static void put_seconds(struct hitrace__output *out, int64_t time_ns,
                        size_t width) {
  const uint64_t us = time_ns > 0 ? (uint64_t)time_ns / NS_PER_US : 0;
  hitrace__put_padded(out, us / US_PER_SECOND, width, ' ');
  hitrace__put_char(out, '.');
  hitrace__put_padded(out, us % US_PER_SECOND, 6, '0');
}

static void start(void *state, const struct hitrace__reader *reader,
                  struct hitrace__output *out) {
  (void)state;
  const struct hitrace__overview overview = hitrace__reader_overview(reader);
  hitrace__put(out, "# tracer: nop\n#\n# timestamp ");
  put_seconds(out, overview.started_ns, 0);
  hitrace__put(out, " is Unix time ");
  put_seconds(out, overview.started_ns + overview.wall_offset_ns, 0);
  hitrace__put(
      out,
      "\n#\n"
      "#           TASK-PID       TGID    CPU#  ||||   TIMESTAMP  FUNCTION\n"
      "#              | |           |       |   ||||      |         |\n");
}

/* Parsers find the columns by their punctuation, so a name cannot have any. */
static void put_thread_name(struct hitrace__output *out, const char *name) {
  if (name[0] == '\0') name = "<...>";
  size_t size = strlen(name);
  for (; size < NAME_WIDTH; size++) hitrace__put_char(out, ' ');
  for (; *name != '\0'; name++) {
    const bool plain = *name >= ' ' && *name <= '~' && !strchr("#()[]|", *name);
    hitrace__put_bytes(out, plain ? name : "_", 1);
  }
}

static void put_line_start(struct state *state,
                           const struct hitrace__thread *thread,
                           struct hitrace__output *out) {
  struct line_start *cached = &state->starts[thread->index % CACHED_THREADS];
  struct hitrace__output *text = &cached->text;
  if (cached->thread != thread ||
      memcmp(cached->name, thread->name, NAME_WIDTH) != 0) {
    cached->thread = thread;
    memcpy(cached->name, thread->name, NAME_WIDTH);
    text->size = 0;
    put_thread_name(text, thread->name);
    hitrace__put_char(text, '-');
    hitrace__put_uint(text, thread->unique_tid);
    hitrace__pad_from(text, NAME_WIDTH + 1, ID_WIDTH);
    hitrace__put(text, " (");
    hitrace__put_padded(text, thread->process->unique_pid, ID_WIDTH, ' ');
    hitrace__put(text, ") [000] .... ");
    out->failed |= text->failed;
  }
  hitrace__put_bytes(out, text->data, text->size);
}

static void put_name(struct hitrace__output *out,
                     const struct hitrace__event *event) {
  const struct hitrace__read_id *id = hitrace__event_id(event);
  struct hitrace__text name = event->name;
  hitrace__put(out, "H:");
  if (id->valid) {
    hitrace__put_char(out, '[');
    hitrace__put_hex(out, id->chain, HITRACE__CHAIN_DIGITS);
    hitrace__put_char(out, ',');
    hitrace__put_hex(out, id->span, 0);
    hitrace__put_char(out, ',');
    hitrace__put_hex(out, id->parent_span, 0);
    hitrace__put(out, "]#");
  }
  /* Or it would pass for an id. */
  if (name.size != 0 && name.data[0] == '[' &&
      memmem(name.data, name.size, "]#", 2) != NULL) {
    hitrace__put(out, "\\x5b");
    name = (struct hitrace__text){name.data + 1, name.size - 1};
  }
  hitrace__put_field(out, name);
  hitrace__put_char(out, '|');
}

/* Attributes join the custom arguments, in their key=value form. */
static void put_arguments(struct state *state, struct hitrace__output *out,
                          const struct hitrace__event *begin) {
  const struct hitrace__details details = hitrace__event_details(begin);
  struct hitrace__text fields = begin->fields;
  struct hitrace__attribute attribute;
  bool more = hitrace__next_attribute(&fields, &attribute);
  const bool any = more || details.args.size != 0;
  if (begin->type == HITRACE__READ_ASYNC_BEGIN &&
      (any || details.category.size != 0)) {
    hitrace__put_char(out, '|');
    hitrace__put_field(out, details.category);
  }
  if (!any) return;
  hitrace__put_char(out, '|');
  hitrace__put_field(out, details.args);
  for (bool first = details.args.size == 0; more; first = false) {
    if (!first) hitrace__put_char(out, ',');
    hitrace__put_field(out, attribute.key);
    hitrace__put_char(out, '=');
    state->value.size = 0;
    hitrace__put_attribute_value(&state->value, &attribute);
    hitrace__put_field(out,
                       hitrace__text_at(state->value.data, state->value.size));
    out->failed |= state->value.failed;
    more = hitrace__next_attribute(&fields, &attribute);
  }
}

static void put_marker(struct state *state, const struct hitrace__event *event,
                       struct hitrace__output *out) {
  const enum hitrace__read_type type = event->type;
  if (type > HITRACE__READ_COUNTER) return;
  /* Viewers pair these lines themselves, and would close the wrong slice. */
  const bool is_end =
      type == HITRACE__READ_END || type == HITRACE__READ_ASYNC_END;
  if (is_end && event->slice == NULL) return;

  put_line_start(state, event->thread, out);
  put_seconds(out, event->time_ns, SECONDS_WIDTH);
  hitrace__put(out, ": tracing_mark_write: ");
  hitrace__put_char(out, "EBSFC"[type]);
  hitrace__put_char(out, '|');
  hitrace__put_uint(out, event->thread->process->unique_pid);
  hitrace__put_char(out, '|');
  if (type != HITRACE__READ_END) put_name(out, event);
  if (type >= HITRACE__READ_ASYNC_BEGIN) {
    hitrace__put_value(out, event);
    hitrace__put_char(out, '|');
  }
  hitrace__put_char(out, "DICM"[event->level]);
  hitrace__put_bytes(out, event->tracepoint ? "30" : "62", 2);
  if (event->fields.size != 0 && !is_end) put_arguments(state, out, event);
  hitrace__put_char(out, '\n');
}

/* The format has no place for what is said after a begin. Its parsers skip a
 * comment, so that is where it goes. */
static void put_annotations(struct hitrace__output *out,
                            const struct hitrace__slice *slice) {
  hitrace__put(out, "# task ");
  hitrace__put_int(out, slice->begin.value.integer);
  hitrace__put(out, ": {");
  hitrace__json_name(out, "name", slice->name);
  hitrace__json_text(out, "error", slice->error);
  hitrace__json_annotations(out, slice);
  hitrace__put(out, "}\n");
}

static void put_event(void *state, const struct hitrace__event *event,
                      struct hitrace__output *out) {
  put_marker(state, event, out);
  if (hitrace__closes_slice(event) && event->slice->was_annotated) {
    put_annotations(out, event->slice);
  }
}

static void release(void *state) {
  struct line_start *starts = ((struct state *)state)->starts;
  for (size_t i = 0; i < CACHED_THREADS; i++) free(starts[i].text.data);
  free(((struct state *)state)->value.data);
}

const struct hitrace__format hitrace__text_format = {
    .state_size = sizeof(struct state),
    .start = start,
    .event = put_event,
    .release = release,
};

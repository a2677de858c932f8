#include "reader/model/annotations.h"

#include <stdlib.h>

#include "common/annotation.h"

enum text { ATTRIBUTES, NAME, FAILURE, STACK_PIECES, EVENTS, LINKS, TEXTS };

struct hitrace__annotations {
  struct hitrace__output texts[TEXTS];
  size_t counted_bytes; /* in the pool's `bytes` */
  uint32_t attribute_count, event_count, link_count;
  bool has_attributes; /* the slice's are in `texts` */
};

/* One event on its way into one slice. */
struct change {
  struct hitrace__annotation_pool *pool;
  struct hitrace__annotations **held;
  struct hitrace__slice *slice;
  const struct hitrace__event *event;
  struct hitrace__details details;
  bool has_failed; /* memory ran out */
};

static struct hitrace__text text_in(const struct hitrace__output *out) {
  return hitrace__text_at(out->data, out->size);
}

/* Most slices never need this, and an HTTP request only for its end. */
static struct hitrace__annotations *hold(struct change *change) {
  if (*change->held == NULL) {
    struct hitrace__annotations *spare = change->pool->spare;
    change->pool->spare = NULL;
    *change->held = spare != NULL ? spare : calloc(1, sizeof *spare);
    change->has_failed |= *change->held == NULL;
  }
  return *change->held;
}

static void remove_attribute(struct hitrace__annotations *held,
                             struct hitrace__text key) {
  struct hitrace__output *all = &held->texts[ATTRIBUTES];
  if (all->data == NULL) return;
  struct hitrace__text rest = text_in(all);
  uint8_t tag = 0;
  struct hitrace__text found;
  struct hitrace__text value;
  for (size_t at = 0; hitrace__take_field(&rest, &tag, &found, &value);
       at = all->size - rest.size) {
    if (!hitrace__text_equal(found, key)) continue;
    memmove(all->data + at, rest.data, rest.size);
    all->size = at + rest.size;
    held->attribute_count--;
    return;
  }
}

static void merge(struct hitrace__annotations *held,
                  struct hitrace__slice *slice, struct hitrace__text fields) {
  struct hitrace__attribute attribute;
  while (hitrace__next_attribute(&fields, &attribute)) {
    remove_attribute(held, attribute.key);
    if (held->attribute_count == HITRACE__MAX_ATTRIBUTES) {
      slice->dropped.attributes++;
    } else {
      hitrace__put_attribute(&held->texts[ATTRIBUTES], &attribute);
      held->attribute_count++;
    }
  }
}

static void set_attributes(struct change *change) {
  struct hitrace__slice *slice = change->slice;
  const struct hitrace__details *details = &change->details;
  slice->dropped.attributes += details->dropped;
  if (details->attribute_count == 0) return;
  if (change->event == &slice->begin && !details->keys_may_repeat &&
      details->attribute_count <= HITRACE__MAX_ATTRIBUTES) {
    slice->attributes = change->event->fields;
    return;
  }
  struct hitrace__annotations *held = hold(change);
  if (held == NULL) return;
  if (!held->has_attributes) merge(held, slice, slice->attributes);
  held->has_attributes = true;
  merge(held, slice, change->event->fields);
  slice->attributes = text_in(&held->texts[ATTRIBUTES]);
}

/* Copies `count` texts into `out`, and points them there. */
static void keep_texts(struct hitrace__output *out,
                       struct hitrace__text *const *texts, size_t count) {
  out->size = 0;
  for (size_t i = 0; i < count; i++) {
    hitrace__put_bytes(out, texts[i]->data, texts[i]->size);
  }
  const char *at = out->data;
  for (size_t i = 0; i < count; i++) {
    if (out->failed) texts[i]->size = 0;
    texts[i]->data = at;
    if (texts[i]->size != 0) at += texts[i]->size;
  }
}

static void set_name(struct change *change) {
  struct hitrace__slice *slice = change->slice;
  const struct hitrace__details *details = &change->details;
  if (details->own_name.size != 0) {
    slice->name = details->own_name;
    slice->has_own_name = true;
  } else if (details->rename.size != 0 && !slice->has_own_name) {
    slice->name = details->rename;
  } else {
    return;
  }
  if (!hitrace__is_annotation(change->event)) return;
  struct hitrace__annotations *held = hold(change);
  if (held == NULL) return;
  keep_texts(&held->texts[NAME], (struct hitrace__text *[]){&slice->name}, 1);
}

/* Good until the next piece comes. */
static struct hitrace__text take_stack(struct hitrace__annotations *held) {
  const struct hitrace__text stack = text_in(&held->texts[STACK_PIECES]);
  held->texts[STACK_PIECES].size = 0;
  return hitrace__cut(stack, HITRACE__MAX_STACK_SIZE);
}

static void add_stack_piece(struct change *change) {
  struct hitrace__annotations *held = hold(change);
  if (held == NULL) return;
  struct hitrace__output *pieces = &held->texts[STACK_PIECES];
  const struct hitrace__text piece = change->details.text;
  if (change->event->detail == 0) pieces->size = 0;
  if (pieces->size > HITRACE__MAX_STACK_SIZE) return;
  hitrace__put_bytes(pieces, piece.data, piece.size);
}

static void set_outcome(struct change *change) {
  struct hitrace__slice *slice = change->slice;
  const struct hitrace__details *details = &change->details;
  if (details->is_ok) {
    slice->is_ok = true;
    slice->failed = false;
    slice->error = slice->error_type = slice->stack = hitrace__text_of("");
  }
  if (!change->event->failed || slice->is_ok) return;
  /* An end's bare cause, such as "HTTP 500", says less than the app did. */
  if (slice->failed && !hitrace__is_annotation(change->event) &&
      details->error_type.size == 0) {
    return;
  }
  struct hitrace__annotations *held = hold(change);
  if (held == NULL) return;
  slice->failed = true;
  slice->error = details->error;
  slice->error_type = details->error_type;
  slice->stack = take_stack(held);
  keep_texts(&held->texts[FAILURE],
             (struct hitrace__text *[]){&slice->error, &slice->error_type,
                                        &slice->stack},
             3);
}

/* An earlier time that the app gave counts, as far back as the begin. */
static int64_t time_of(const struct change *change) {
  const struct hitrace__event *event = change->event;
  if (change->details.given_ns == 0) return event->time_ns;
  const uint64_t ago =
      hitrace__elapsed(change->details.given_ns, event->wall_ns);
  const uint64_t age =
      hitrace__elapsed(change->slice->begin.time_ns, event->time_ns);
  return event->time_ns - (int64_t)(ago < age ? ago : age);
}

/* Writes the event or link as hitrace__next_slice_event reads it. */
static void put_slice_event(struct hitrace__output *out,
                            const struct change *change,
                            struct hitrace__text stack) {
  const struct hitrace__event *event = change->event;
  const struct hitrace__details *details = &change->details;
  struct hitrace__slice_event head = {.time_ns = time_of(change),
                                      .given_ns = details->given_ns,
                                      .name.size = event->name.size,
                                      .dropped = details->dropped,
                                      .trace = details->trace,
                                      .id = details->linked_id};
  const size_t head_at = out->size;
  hitrace__put_bytes(out, &head, sizeof head);
  hitrace__put_bytes(out, event->name.data, event->name.size);
  const size_t attributes_at = out->size;
  struct hitrace__text fields = event->fields;
  struct hitrace__attribute attribute;
  for (int count = 0; hitrace__next_attribute(&fields, &attribute); count++) {
    if (count < HITRACE__MAX_ATTRIBUTES) {
      hitrace__put_attribute(out, &attribute);
    } else {
      head.dropped++;
    }
  }
  hitrace__put_string_attribute(out, "exception.stacktrace", stack);
  head.attributes.size = out->size - attributes_at;
  if (!out->failed) memcpy(out->data + head_at, &head, sizeof head);
}

static void add_event(struct change *change) {
  struct hitrace__annotations *held = hold(change);
  if (held == NULL) return;
  const struct hitrace__text stack = take_stack(held);
  if (held->event_count == HITRACE__MAX_SLICE_EVENTS) {
    change->slice->dropped.events++;
    return;
  }
  held->event_count++;
  put_slice_event(&held->texts[EVENTS], change, stack);
  change->slice->events = text_in(&held->texts[EVENTS]);
}

static void add_link(struct change *change) {
  struct hitrace__annotations *held = hold(change);
  if (held == NULL) return;
  if (held->link_count == HITRACE__MAX_SLICE_LINKS) {
    change->slice->dropped.links++;
    return;
  }
  held->link_count++;
  put_slice_event(&held->texts[LINKS], change, hitrace__text_of(""));
  change->slice->links = text_in(&held->texts[LINKS]);
}

static void apply(struct change *change) {
  struct hitrace__slice *slice = change->slice;
  switch (change->event->type) {
    case HITRACE__READ_SLICE_EVENT:
      add_event(change);
      return;
    case HITRACE__READ_SLICE_LINK:
      add_link(change);
      return;
    case HITRACE__READ_STACK_PIECE:
      add_stack_piece(change);
      return;
    default:
      set_attributes(change);
      set_name(change);
      set_outcome(change);
  }
  if (hitrace__closes_slice(change->event) && !slice->failed) {
    slice->cancel_reason = change->details.cancelled;
    slice->cancelled = slice->cancel_reason.size != 0;
  }
}

bool hitrace__annotate(struct hitrace__annotation_pool *pool,
                       struct hitrace__annotations **held,
                       struct hitrace__slice *slice,
                       const struct hitrace__event *event) {
  struct change change = {
      pool, held, slice, event, hitrace__event_details(event), false};
  apply(&change);
  if (*held == NULL) return !change.has_failed;
  size_t bytes = sizeof **held;
  for (size_t i = 0; i < TEXTS; i++) {
    change.has_failed |= (*held)->texts[i].failed;
    bytes += (*held)->texts[i].size;
  }
  pool->bytes += bytes - (*held)->counted_bytes;
  (*held)->counted_bytes = bytes;
  return !change.has_failed;
}

void hitrace__annotation_pool_free(struct hitrace__annotation_pool *pool) {
  if (pool->spare == NULL) return;
  for (size_t i = 0; i < TEXTS; i++) free(pool->spare->texts[i].data);
  free(pool->spare);
  pool->spare = NULL;
}

void hitrace__annotations_release(struct hitrace__annotation_pool *pool,
                                  struct hitrace__annotations *held) {
  if (held == NULL) return;
  hitrace__annotation_pool_free(pool);
  pool->bytes -= held->counted_bytes;
  pool->spare = held;
  for (size_t i = 0; i < TEXTS; i++) held->texts[i].size = 0;
  held->counted_bytes = 0;
  held->attribute_count = held->event_count = held->link_count = 0;
  held->has_attributes = false;
}

#include "reader/json_arguments.h"

#include "reader/escape.h"

enum { CHAIN_DIGITS = 15, WORD_DIGITS = 16 };

static void put_separator(struct hitrace__output *out) {
  if (!out->failed && out->data[out->size - 1] != '{') {
    hitrace__put_char(out, ',');
  }
}

static inline void put_key(struct hitrace__output *out, const char *key) {
  put_separator(out);
  hitrace__put_char(out, '"');
  hitrace__put(out, key);
  hitrace__put(out, "\":");
}

static inline void put_text(struct hitrace__output *out, const char *key,
                            struct hitrace__text text) {
  if (text.size == 0) return;
  put_key(out, key);
  hitrace__put_json(out, text);
}

static inline void put_hex(struct hitrace__output *out, const char *key,
                           uint64_t value, size_t width) {
  put_key(out, key);
  hitrace__put_char(out, '"');
  hitrace__put_hex(out, value, width);
  hitrace__put_char(out, '"');
}

static void put_id(struct hitrace__output *out,
                   const struct hitrace__read_id *id) {
  if (!id->valid) return;
  put_hex(out, "chainId", id->chain, CHAIN_DIGITS);
  put_hex(out, "spanId", id->span, 0);
  put_hex(out, "parentSpanId", id->parent_span, 0);
  if (id->trace.high == 0 && id->trace.low == id->chain) return;
  put_key(out, "traceId");
  hitrace__put_char(out, '"');
  hitrace__put_hex(out, id->trace.high, WORD_DIGITS);
  hitrace__put_hex(out, id->trace.low, WORD_DIGITS);
  hitrace__put_char(out, '"');
}

/* In an object of their own, so that no key can pass for one of ours. */
static void put_attributes(struct hitrace__output *out,
                           const struct hitrace__event *end) {
  struct hitrace__text fields[] = {end->slice->begin.fields, end->fields};
  struct hitrace__attribute attribute;
  bool any = false;
  for (size_t i = 0; i < 2; i++) {
    while (hitrace__next_attribute(&fields[i], &attribute)) {
      if (!any) put_key(out, "attributes");
      hitrace__put(out, any ? "," : "{");
      any = true;
      hitrace__put_json(out, attribute.key);
      hitrace__put_char(out, ':');
      if (attribute.is_integer) {
        hitrace__put_int(out, attribute.integer);
      } else {
        hitrace__put_json(out, attribute.string);
      }
    }
  }
  if (any) hitrace__put_char(out, '}');
}

static void put_slice(struct hitrace__output *out,
                      const struct hitrace__event *end) {
  const struct hitrace__slice *slice = end->slice;
  const struct hitrace__event *begin = &slice->begin;
  put_hex(out, "sliceId", slice->id, WORD_DIGITS);
  if (slice->async && !begin->own_task && !begin->tracepoint) {
    put_key(out, "taskId");
    hitrace__put_int(out, begin->value.integer);
  }
  const char *kind = hitrace__kind_name(begin);
  if (kind != NULL) put_text(out, "kind", hitrace__text_of(kind));
  if (slice->outcome != HITRACE__OUTCOME_ENDED) {
    put_text(out, "outcome",
             hitrace__text_of(hitrace__outcome_name(slice->outcome)));
  }
  if (slice->failed) {
    put_key(out, "failed");
    hitrace__put(out, "true");
    put_text(out, "error", hitrace__event_details(end).error);
  }
  const struct hitrace__details details = hitrace__event_details(begin);
  put_text(out, "category", details.category);
  put_text(out, "args", details.args);
  put_attributes(out, end);
}

void hitrace__put_json_arguments(struct hitrace__output *out,
                                 const struct hitrace__event *event) {
  hitrace__put(out, ",\"args\":{");
  put_id(out, hitrace__event_id(event));
  if (event->parent_id != 0) {
    put_hex(out, "parentSliceId", event->parent_id, WORD_DIGITS);
  }
  if (event->slice != NULL) {
    put_slice(out, event);
  } else if (event->type == HITRACE__READ_LOG) {
    const char letter = hitrace__log_letter(event);
    put_text(out, "level", (struct hitrace__text){&letter, 1});
    put_text(out, "tag", event->name);
    put_hex(out, "domain", event->value.bits, 0);
  } else {
    /* The parameters stay a string: only the file says that they are JSON. */
    const struct hitrace__details details = hitrace__event_details(event);
    put_text(out, "domain", details.category);
    put_text(out, "params", details.text);
  }
  hitrace__put_char(out, '}');
}

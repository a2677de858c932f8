#include "reader/json_arguments.h"

#include "reader/json.h"

enum { CHAIN_DIGITS = 15 };

static void put_id(struct hitrace__output *out,
                   const struct hitrace__read_id *id) {
  if (!id->valid) return;
  hitrace__json_hex(out, "chainId", id->chain, CHAIN_DIGITS);
  hitrace__json_hex(out, "spanId", id->span, 0);
  hitrace__json_hex(out, "parentSpanId", id->parent_span, 0);
  if (id->trace.high == 0 && id->trace.low == id->chain) return;
  hitrace__json_trace_id(out, "traceId", id->trace);
}

static void put_slice(struct hitrace__output *out,
                      const struct hitrace__event *end) {
  const struct hitrace__slice *slice = end->slice;
  const struct hitrace__event *begin = &slice->begin;
  hitrace__json_slice_id(out, "sliceId", slice->id);
  if (slice->async && !begin->own_task && !begin->tracepoint) {
    hitrace__json_key(out, "taskId");
    hitrace__put_int(out, begin->value.integer);
  }
  const char *kind = hitrace__kind_name(begin);
  if (kind != NULL) hitrace__json_text(out, "kind", hitrace__text_of(kind));
  if (slice->outcome != HITRACE__OUTCOME_ENDED) {
    hitrace__json_text(out, "outcome",
                       hitrace__text_of(hitrace__outcome_name(slice->outcome)));
  }
  if (slice->failed) {
    hitrace__json_key(out, "failed");
    hitrace__put(out, "true");
    hitrace__json_text(out, "error", hitrace__event_details(end).error);
  }
  const struct hitrace__details details = hitrace__event_details(begin);
  hitrace__json_text(out, "category", details.category);
  hitrace__json_text(out, "args", details.args);
  const struct hitrace__text fields[] = {begin->fields, end->fields};
  hitrace__json_attributes(out, fields, 2, hitrace__put_int);
}

void hitrace__put_json_arguments(struct hitrace__output *out,
                                 const struct hitrace__event *event) {
  hitrace__put(out, ",\"args\":{");
  put_id(out, hitrace__event_id(event));
  hitrace__json_slice_id(out, "parentSliceId", event->parent_id);
  if (event->slice != NULL) {
    put_slice(out, event);
  } else if (event->type == HITRACE__READ_LOG) {
    const char letter = hitrace__log_letter(event);
    hitrace__json_text(out, "level", (struct hitrace__text){&letter, 1});
    hitrace__json_text(out, "tag", event->name);
    hitrace__json_hex(out, "domain", event->value.bits, 0);
  } else {
    /* The parameters stay a string: only the file says that they are JSON. */
    const struct hitrace__details details = hitrace__event_details(event);
    hitrace__json_text(out, "domain", details.category);
    hitrace__json_text(out, "params", details.text);
  }
  hitrace__put_char(out, '}');
}

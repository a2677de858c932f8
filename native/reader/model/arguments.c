#include "reader/model/arguments.h"

static void put_id(struct hitrace__output *out,
                   const struct hitrace__argument_writer *write,
                   const struct hitrace__read_id *id) {
  if (!id->valid) return;
  write->hex(out, "chainId", id->chain, HITRACE__CHAIN_DIGITS);
  write->hex(out, "spanId", id->span, 0);
  write->hex(out, "parentSpanId", id->parent_span, 0);
  if (!hitrace__is_foreign(id)) return;
  write->trace_id(out, "traceId", id->trace);
}

static void put_slice(struct hitrace__output *out,
                      const struct hitrace__argument_writer *write,
                      const struct hitrace__event *end) {
  const struct hitrace__slice *slice = end->slice;
  const struct hitrace__event *begin = &slice->begin;
  write->hex(out, "sliceId", slice->id, HITRACE__WORD_DIGITS);
  if (hitrace__has_task_id(slice)) {
    write->integer(out, "taskId", begin->value.integer);
  }
  const char *kind = hitrace__kind_name(begin);
  if (kind != NULL) write->text(out, "kind", hitrace__text_of(kind));
  if (slice->outcome != HITRACE__OUTCOME_ENDED) {
    write->text(out, "outcome",
                hitrace__text_of(hitrace__outcome_name(slice->outcome)));
  }
  if (slice->failed) {
    write->flag(out, "failed");
    write->text(out, "error", slice->error);
  }
  const struct hitrace__details details = hitrace__event_details(begin);
  write->text(out, "category", details.category);
  write->text(out, "args", details.args);
  write->annotations(out, slice);
}

void hitrace__put_arguments(struct hitrace__output *out,
                            const struct hitrace__argument_writer *write,
                            const struct hitrace__event *event) {
  put_id(out, write, hitrace__event_id(event));
  if (event->parent_id != 0) {
    write->hex(out, "parentSliceId", event->parent_id, HITRACE__WORD_DIGITS);
  }
  if (event->slice != NULL) {
    put_slice(out, write, event);
  } else if (event->type == HITRACE__READ_LOG) {
    const char letter = hitrace__log_letter(event);
    write->text(out, "level", (struct hitrace__text){&letter, 1});
    write->text(out, "tag", event->name);
    write->hex(out, "domain", event->value.bits, 0);
  } else {
    /* The parameters stay a string: only the file says that they are JSON. */
    const struct hitrace__details details = hitrace__event_details(event);
    write->text(out, "domain", details.category);
    write->text(out, "params", details.text);
  }
}

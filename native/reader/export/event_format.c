/* Events as JSON, each followed by a comma, for readRecording. One JSON.parse
 * of a batch is several times quicker than setting properties from an addon.
 * js/types/recording.d.ts has the fields. read-recording.js makes the bigints,
 * and the process key from the index of its file. */
#include <math.h>

#include "common/format.h"
#include "reader/export/export.h"
#include "reader/model/json.h"

static void put_integer(struct hitrace__output *out, int64_t value) {
  const bool safe = hitrace__is_safe_integer(value);
  if (!safe) hitrace__put(out, "{\"bigint\":\"");
  hitrace__put_int(out, value);
  if (!safe) hitrace__put(out, "\"}");
}

static void put_real(struct hitrace__output *out, double value) {
  if (!isfinite(value)) hitrace__put(out, "{\"number\":");
  hitrace__json_double(out, value);
  if (!isfinite(value)) hitrace__put_char(out, '}');
}

static void put_time(struct hitrace__output *out,
                     const struct hitrace__slice *slice, int64_t time_ns,
                     const void *wall_offset_ns) {
  (void)slice;
  hitrace__put(out, ",\"time\":\"");
  hitrace__put_int(out, time_ns + *(const int64_t *)wall_offset_ns);
  hitrace__put_char(out, '"');
}

static void put_slice(struct hitrace__output *out,
                      const struct hitrace__event *event,
                      const struct hitrace__details *details,
                      const void *wall_offset_ns) {
  const struct hitrace__json_numbers numbers = {put_integer, put_real, put_time,
                                                wall_offset_ns};
  const struct hitrace__slice *slice = event->slice;
  if (slice != NULL) hitrace__json_slice_id(out, "sliceId", slice->id);
  if (event->type >= HITRACE__READ_ASYNC_BEGIN) {
    hitrace__json_key(out, "taskId");
    put_integer(out, event->value.integer);
  }
  hitrace__json_text(out, "category", details->category);
  hitrace__json_text(out, "args", details->args);
  if (!hitrace__closes_slice(event)) {
    if (event->failed) hitrace__put(out, ",\"failed\":true");
    hitrace__json_text(out, "error", details->error);
    hitrace__json_text(out, "cancelled", details->cancelled);
    hitrace__json_attributes(out, event->fields, &numbers);
    return;
  }
  if (event->type != HITRACE__READ_NO_END) {
    hitrace__json_int(out, "duration", slice->end_ns - slice->begin.time_ns);
  }
  if (slice->crossed) hitrace__put(out, ",\"crossed\":true");
  if (slice->failed) hitrace__put(out, ",\"failed\":true");
  hitrace__json_text(out, "error", slice->error);
  hitrace__json_annotations_with(out, slice, &numbers);
}

static void put_counter(struct hitrace__output *out,
                        const struct hitrace__event *event) {
  hitrace__json_key(out, "value");
  if (event->real) {
    hitrace__json_double(out, event->value.real);
  } else {
    put_integer(out, event->value.integer);
  }
}

static void put_particulars(const void *state, struct hitrace__output *out,
                            const struct hitrace__event *event) {
  const struct hitrace__details details = hitrace__event_details(event);
  switch (event->type) {
    case HITRACE__READ_COUNTER:
      put_counter(out, event);
      break;
    case HITRACE__READ_LOG:
      hitrace__json_int(out, "domain", (uint32_t)event->value.bits);
      hitrace__json_name(out, "tag", event->name);
      hitrace__json_name(out, "message", details.text);
      break;
    case HITRACE__READ_APP_EVENT:
      hitrace__json_name(out, "domain", details.category);
      hitrace__json_int(out, "eventType", (uint32_t)event->value.bits);
      hitrace__json_name(out, "params", details.text);
      break;
    case HITRACE__READ_LINK:
      if (event->detail >= HITRACE__LINK_PARENT) {
        hitrace__json_slice_id(out, "linkedSliceId", event->value.bits);
      }
      if (event->detail == HITRACE__LINK_FOLLOWS) {
        hitrace__json_trace_id(out, "linkedTraceId", details.trace);
      }
      break;
    default:
      put_slice(out, event, &details, state);
  }
}

/* NULL for an event that is left out. An end tells of its slice's annotations,
 * so they get an event of their own only if the slice has no end. */
static const char *type_of(const struct hitrace__event *event) {
  static const char *const types[] = {
      "end", "begin", "asyncBegin", "asyncEnd", "counter", "log", "appEvent"};
  if (event->type == HITRACE__READ_NO_END) {
    return event->slice->was_annotated ? "annotation" : NULL;
  }
  if (event->type == HITRACE__READ_LINK) {
    return hitrace__kind_name(event) != NULL ? "link" : NULL;
  }
  return event->type < HITRACE__READ_LINK ? types[event->type] : NULL;
}

static void put_event(void *state, const struct hitrace__event *event,
                      struct hitrace__output *out) {
  const char *type = type_of(event);
  const char *kind = hitrace__kind_name(event);
  if (type == NULL) return;
  hitrace__put(out, "{\"type\":\"");
  hitrace__put(out, type);
  hitrace__put_char(out, '"');
  hitrace__json_name(out, "name",
                     event->slice != NULL ? event->slice->name : event->name);
  put_time(out, NULL, event->time_ns, state);
  hitrace__json_int(out, "pid", event->source->process->pid);
  hitrace__json_int(out, "tid", event->thread->tid);
  hitrace__json_int(out, "processKey", event->source->index);
  hitrace__json_int(out, "level",
                    event->type == HITRACE__READ_LOG ? hitrace__log_level(event)
                                                     : event->level);
  hitrace__json_hex(out, "chainId", event->id.chain, 0);
  hitrace__json_int(out, "spanId", event->id.span);
  hitrace__json_int(out, "parentSpanId", event->id.parent_span);
  hitrace__json_int(out, "flags", event->id.flags);
  if (event->id.valid) hitrace__json_trace_id(out, "traceId", event->id.trace);
  hitrace__json_slice_id(out, "parentSliceId", event->parent_id);
  if (event->cut) hitrace__put(out, ",\"truncated\":true");
  if (kind != NULL) hitrace__json_name(out, "kind", hitrace__text_of(kind));
  put_particulars(state, out, event);
  hitrace__put(out, "},");
}

static void start(void *state, const struct hitrace__reader *reader,
                  struct hitrace__output *out) {
  (void)out;
  *(int64_t *)state = hitrace__reader_overview(reader).wall_offset_ns;
}

const struct hitrace__format hitrace__event_format = {
    .state_size = sizeof(int64_t),
    .start = start,
    .event = put_event,
};

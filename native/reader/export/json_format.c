/* Chrome trace JSON. A slice is written when it closes, since its end can
 * rename it, and the format needs no order. */
#include "reader/analysis/handovers.h"
#include "reader/base/map.h"
#include "reader/export/export.h"
#include "reader/model/json.h"

enum { NS_PER_US = 1000, LEAD_IN_NS = 1000000 };

/* DevTools shows async slices and instants only in this category. */
#define TIMING_CATEGORY "blink.user_timing"

struct state {
  int64_t origin_ns;
  struct hitrace__map threads;
  struct hitrace__handovers handovers;
  uint64_t flows;
  bool started;
};

static void put_us(struct hitrace__output *out, int64_t from_ns,
                   int64_t to_ns) {
  const uint64_t ns = hitrace__elapsed(from_ns, to_ns);
  hitrace__put_uint(out, ns / NS_PER_US);
  hitrace__put_char(out, '.');
  hitrace__put_padded(out, ns % NS_PER_US, 3, '0');
}

/* Leaves the object open. */
static void put_head(struct state *state, struct hitrace__output *out,
                     char phase, const char *category,
                     struct hitrace__text name, struct hitrace__moment at) {
  hitrace__put(out, state->started ? ",\n" : "\n");
  state->started = true;
  hitrace__put(out, "{\"ph\":\"");
  hitrace__put_char(out, phase);
  hitrace__put(out, "\",\"cat\":\"");
  hitrace__put(out, category);
  hitrace__put(out, "\",\"name\":");
  hitrace__put_json(out, name);
  hitrace__put(out, ",\"pid\":");
  hitrace__put_uint(out, at.thread->process->unique_pid);
  hitrace__put(out, ",\"tid\":");
  hitrace__put_uint(out, at.thread->unique_tid);
  hitrace__put(out, ",\"ts\":");
  put_us(out, state->origin_ns, at.time_ns);
}

static struct hitrace__moment moment_of(const struct hitrace__event *event) {
  return (struct hitrace__moment){event->thread, event->time_ns};
}

static void put_label(struct state *state, struct hitrace__output *out,
                      const struct hitrace__thread *thread, const char *kind,
                      const char *label) {
  put_head(state, out, 'M', "__metadata", hitrace__text_of(kind),
           (struct hitrace__moment){thread, state->origin_ns});
  hitrace__put(out, ",\"args\":{\"name\":");
  hitrace__put_json(out, hitrace__text_of(label));
  hitrace__put(out, "}}");
}

static bool is_first(struct state *state, struct hitrace__output *out,
                     uint64_t process, uint64_t thread) {
  const size_t count = state->threads.count;
  if (!hitrace__map_put(&state->threads, process, thread)) out->failed = true;
  return state->threads.count != count;
}

static void introduce(struct state *state, struct hitrace__output *out,
                      const struct hitrace__thread *thread) {
  const struct hitrace__process *process = thread->process;
  if (!is_first(state, out, process->index, thread->index)) return;
  if (is_first(state, out, process->index, UINT64_MAX)) {
    put_label(state, out, thread, "process_name", process->label);
  }
  put_label(state, out, thread, "thread_name", thread->name);
}

static void put_id(struct hitrace__output *out, uint64_t id) {
  hitrace__put(out, ",\"id2\":{\"local\":\"0x");
  hitrace__put_hex(out, id, 0);
  hitrace__put(out, "\"}");
}

static void put_slice(struct state *state, struct hitrace__output *out,
                      const struct hitrace__event *end) {
  const struct hitrace__slice *slice = end->slice;
  const struct hitrace__event *begin = &slice->begin;
  if (slice->async) {
    put_head(state, out, 'b', TIMING_CATEGORY, slice->name, moment_of(begin));
    put_id(out, slice->id);
  } else {
    put_head(state, out, 'X', "hitrace", slice->name, moment_of(begin));
    hitrace__put(out, ",\"dur\":");
    put_us(out, begin->time_ns, slice->end_ns);
  }
  hitrace__json_arguments(out, end);
  hitrace__put_char(out, '}');
  if (!slice->async) return;
  put_head(state, out, 'e', TIMING_CATEGORY, slice->name,
           (struct hitrace__moment){begin->thread, slice->end_ns});
  put_id(out, slice->id);
  hitrace__put(out, ",\"args\":{}}");
}

static void put_counter(struct state *state, struct hitrace__output *out,
                        const struct hitrace__event *event) {
  put_head(state, out, 'C', "hitrace", event->name, moment_of(event));
  hitrace__put(out, ",\"args\":{\"value\":");
  if (event->real) {
    hitrace__json_double(out, event->value.real);
  } else {
    hitrace__put_int(out, event->value.integer);
  }
  hitrace__put(out, "}}");
}

static void put_instant(struct state *state, struct hitrace__output *out,
                        const struct hitrace__event *event) {
  const struct hitrace__text name = event->type == HITRACE__READ_LOG
                                        ? hitrace__event_details(event).text
                                        : event->name;
  put_head(state, out, 'I', TIMING_CATEGORY, name, moment_of(event));
  hitrace__put(out, ",\"s\":\"t\"");
  hitrace__json_arguments(out, event);
  hitrace__put_char(out, '}');
}

/* A flow binds to a sync slice, so each of its ends gets an empty one. */
static void put_flow_end(struct state *state, struct hitrace__output *out,
                         char phase, const char *name,
                         struct hitrace__moment at) {
  put_head(state, out, 'X', "hitrace.flow", hitrace__text_of(name), at);
  hitrace__put(out, ",\"dur\":0,\"args\":{}}");
  put_head(state, out, phase, "hitrace.flow", hitrace__text_of("flow"), at);
  hitrace__put(out, ",\"bp\":\"e\",\"id\":");
  hitrace__put_uint(out, state->flows);
  hitrace__put_char(out, '}');
}

static void put_flow(struct state *state, struct hitrace__output *out,
                     const struct hitrace__event *event) {
  const struct hitrace__moment *start =
      hitrace__follow_handovers(&state->handovers, event);
  out->failed |= state->handovers.failed;
  if (start == NULL) return;
  state->flows++;
  put_flow_end(state, out, 's', "hand over", *start);
  put_flow_end(state, out, 'f', "take over", moment_of(event));
}

static void put_event(void *opaque, const struct hitrace__event *event,
                      struct hitrace__output *out) {
  struct state *state = opaque;
  introduce(state, out, event->thread);
  put_flow(state, out, event);
  if (hitrace__closes_slice(event)) {
    put_slice(state, out, event);
  } else if (event->type == HITRACE__READ_COUNTER) {
    put_counter(state, out, event);
  } else if (hitrace__is_message(event)) {
    put_instant(state, out, event);
  }
}

static void start(void *opaque, const struct hitrace__reader *reader,
                  struct hitrace__output *out) {
  struct state *state = opaque;
  hitrace__map_init(&state->threads, 0);
  hitrace__handovers_init(&state->handovers);
  /* Counting from near the start keeps nanoseconds exact in a double. DevTools
   * takes a time of 0 for none, so the origin is a little earlier. */
  const struct hitrace__overview overview = hitrace__reader_overview(reader);
  state->origin_ns = overview.started_ns - LEAD_IN_NS;
  hitrace__put(out,
               "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"unixTimeNs\":\"");
  hitrace__put_int(out, state->origin_ns + overview.wall_offset_ns);
  hitrace__put(out, "\"},\"traceEvents\":[");
}

static void finish(void *state, struct hitrace__output *out) {
  (void)state;
  hitrace__put(out, "\n]}\n");
}

static void release(void *opaque) {
  struct state *state = opaque;
  hitrace__map_free(&state->threads);
  hitrace__handovers_free(&state->handovers);
}

const struct hitrace__format hitrace__json_format = {
    sizeof(struct state), start, put_event, finish, release,
};

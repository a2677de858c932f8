/* An end closes the latest begin on its track. So sync slices go on their
 * thread's track as they come, and each async slice has a lane to itself while
 * it is open. Perfetto sorts packets by time, and draws the lanes of one name
 * as one track. */
#include "reader/export/perfetto.h"

#include <stdlib.h>

#include "common/format.h"
#include "reader/analysis/handovers.h"
#include "reader/base/array.h"
#include "reader/base/protobuf.h"

/* Field numbers and values of Perfetto's schema. */
enum { TRACE_PACKET = 1 };
enum {
  PACKET_CLOCK_SNAPSHOT = 6,
  PACKET_TIMESTAMP = 8,
  PACKET_SEQUENCE_ID = 10,
  PACKET_EVENT = 11,
  PACKET_SEQUENCE_FLAGS = 13,
  PACKET_TRACK = 60,
};
enum { SEQUENCE_ID = 1, SEQUENCE_STATE_CLEARED = 1 };
enum { SNAPSHOT_CLOCK = 1, CLOCK_ID = 1, CLOCK_TIMESTAMP = 2 };
enum { CLOCK_ID_REALTIME = 1, CLOCK_ID_BOOTTIME = 6 };
enum {
  TRACK_UUID = 1,
  TRACK_NAME = 2,
  TRACK_PROCESS = 3,
  TRACK_THREAD = 4,
  TRACK_PARENT = 5,
  TRACK_COUNTER = 8,
};
enum { PROCESS_PID = 1, PROCESS_NAME = 6 };
enum { THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5 };
enum {
  EVENT_TYPE = 9,
  EVENT_TRACK = 11,
  EVENT_CATEGORY = 22,
  EVENT_NAME = 23,
  EVENT_INTEGER = 30,
  EVENT_REAL = 44,
  EVENT_FLOW = 47,
  EVENT_FLOW_END = 48,
  EVENT_CORRELATION = 52,
};
enum event_type { TYPE_BEGIN = 1, TYPE_END, TYPE_INSTANT, TYPE_COUNTER };

/* The low bits of a track's uuid. */
enum track_kind { PROCESS, THREAD, LANE, COUNTER, TRACK_KINDS };

enum { MAX_LANE_GROUPS = 5000, MAX_DESCRIBED = 100000 };

struct lane {
  uint64_t uuid;
  int64_t free_since_ns;
};

struct state {
  struct hitrace__map described; /* tracks, by uuid */
  /* By process and the hash of a name: an array of its free lanes. */
  struct hitrace__map lane_groups;
  struct hitrace__handovers handovers;
  uint64_t lanes, flows;
};

/* A packet and the one message in it, both still open. */
struct packet {
  size_t outer, inner;
};

static size_t open_packet(struct hitrace__output *out) {
  const size_t packet = hitrace__proto_open(out, TRACE_PACKET);
  hitrace__proto_uint(out, PACKET_SEQUENCE_ID, SEQUENCE_ID);
  return packet;
}

static void close_packet(struct hitrace__output *out, struct packet packet) {
  hitrace__proto_close(out, packet.inner);
  hitrace__proto_close(out, packet.outer);
}

static uint64_t uuid_of(enum track_kind kind, uint64_t number) {
  return (number + 1) * TRACK_KINDS + kind;
}

static struct packet open_track(struct hitrace__output *out, uint64_t uuid) {
  struct packet packet = {.outer = open_packet(out)};
  packet.inner = hitrace__proto_open(out, PACKET_TRACK);
  hitrace__proto_uint(out, TRACK_UUID, uuid);
  return packet;
}

static void put_named_track(struct hitrace__output *out, uint64_t uuid,
                            const struct hitrace__process *process,
                            struct hitrace__text name) {
  const struct packet packet = open_track(out, uuid);
  hitrace__proto_uint(out, TRACK_PARENT, uuid_of(PROCESS, process->index));
  hitrace__proto_string(out, TRACK_NAME, name);
  if (uuid % TRACK_KINDS == COUNTER) {
    hitrace__proto_bytes(out, TRACK_COUNTER, "", 0);
  }
  close_packet(out, packet);
}

/* Describing a track again does no harm, so the memory can be bounded. */
static bool is_new(struct state *state, struct hitrace__output *out,
                   uint64_t uuid) {
  if (state->described.count >= MAX_DESCRIBED) {
    hitrace__map_clear(&state->described);
  }
  const size_t count = state->described.count;
  out->failed |= hitrace__map_put(&state->described, uuid, 0) == NULL;
  return state->described.count != count;
}

static void describe_thread(struct state *state, struct hitrace__output *out,
                            const struct hitrace__thread *thread) {
  const struct hitrace__process *process = thread->process;
  if (!is_new(state, out, uuid_of(THREAD, thread->index))) return;
  if (is_new(state, out, uuid_of(PROCESS, process->index))) {
    const struct packet packet =
        open_track(out, uuid_of(PROCESS, process->index));
    const size_t about = hitrace__proto_open(out, TRACK_PROCESS);
    hitrace__proto_uint(out, PROCESS_PID, process->unique_pid);
    hitrace__proto_string(out, PROCESS_NAME, hitrace__text_of(process->label));
    hitrace__proto_close(out, about);
    close_packet(out, packet);
  }
  const struct packet packet = open_track(out, uuid_of(THREAD, thread->index));
  const size_t about = hitrace__proto_open(out, TRACK_THREAD);
  hitrace__proto_uint(out, THREAD_PID, process->unique_pid);
  hitrace__proto_uint(out, THREAD_TID, thread->unique_tid);
  hitrace__proto_string(out, THREAD_NAME, hitrace__text_of(thread->name));
  hitrace__proto_close(out, about);
  close_packet(out, packet);
}

static struct packet open_event(struct hitrace__output *out,
                                enum event_type type, uint64_t track,
                                int64_t time_ns) {
  struct packet packet = {.outer = open_packet(out)};
  hitrace__proto_uint(out, PACKET_TIMESTAMP, (uint64_t)time_ns);
  packet.inner = hitrace__proto_open(out, PACKET_EVENT);
  hitrace__proto_uint(out, EVENT_TYPE, type);
  hitrace__proto_uint(out, EVENT_TRACK, track);
  return packet;
}

static void put_title(struct hitrace__output *out, const char *category,
                      struct hitrace__text name,
                      const struct hitrace__read_id *id) {
  hitrace__proto_bytes(out, EVENT_CATEGORY, category, strlen(category));
  hitrace__proto_string(out, EVENT_NAME, name);
  if (id->valid) hitrace__proto_uint(out, EVENT_CORRELATION, id->chain);
}

/* A slice's `user` words hold its track and, if async, its group of lanes. */
static void put_begin(struct hitrace__output *out,
                      const struct hitrace__slice *slice) {
  const struct packet packet =
      open_event(out, TYPE_BEGIN, slice->user[0].number, slice->begin.time_ns);
  put_title(out, "hitrace", slice->name, &slice->begin.id);
  close_packet(out, packet);
}

static void take_lane(struct state *state, struct hitrace__output *out,
                      struct hitrace__slice *slice) {
  const struct hitrace__process *process = slice->begin.thread->process;
  struct hitrace__map *groups = &state->lane_groups;
  struct hitrace__text name = slice->name;
  if (groups->count >= MAX_LANE_GROUPS &&
      !hitrace__map_get(groups, process->index, hitrace__text_hash(name))) {
    name = hitrace__text_of("other slices");
  }
  slice->user[1].number = hitrace__text_hash(name);
  struct hitrace__array *group =
      hitrace__map_put(groups, process->index, slice->user[1].number);
  out->failed |= group == NULL;
  if (group != NULL && group->count != 0) {
    const struct lane *lane = (struct lane *)group->items + --group->count;
    slice->user[0].number = lane->uuid;
    if (lane->free_since_ns <= slice->begin.time_ns) return;
  }
  slice->user[0].number = uuid_of(LANE, state->lanes++);
  put_named_track(out, slice->user[0].number, process, name);
}

static void free_lane(struct state *state, struct hitrace__output *out,
                      const struct hitrace__slice *slice) {
  struct hitrace__array *group =
      hitrace__map_get(&state->lane_groups, slice->begin.thread->process->index,
                       slice->user[1].number);
  struct lane *lane =
      group != NULL ? hitrace__array_push(group, sizeof *lane) : NULL;
  out->failed |= lane == NULL;
  if (lane != NULL) *lane = (struct lane){slice->user[0].number, slice->end_ns};
}

static void put_slice_event(struct state *state, struct hitrace__output *out,
                            const struct hitrace__event *event) {
  struct hitrace__slice *slice = event->slice;
  if (event->type == HITRACE__READ_BEGIN) {
    slice->user[0].number = uuid_of(THREAD, event->thread->index);
    put_begin(out, slice);
    return;
  }
  if (event->type == HITRACE__READ_ASYNC_BEGIN) {
    take_lane(state, out, slice);
    return;
  }
  /* An async begin waits for its end, which can rename it. */
  if (slice->async) {
    put_begin(out, slice);
    free_lane(state, out, slice);
  }
  const struct packet packet =
      open_event(out, TYPE_END, slice->user[0].number, slice->end_ns);
  hitrace__put_perfetto_annotations(out, event);
  close_packet(out, packet);
}

static void put_counter(struct state *state, struct hitrace__output *out,
                        const struct hitrace__event *event) {
  const struct hitrace__process *process = event->thread->process;
  const uint64_t uuid = uuid_of(
      COUNTER, hitrace__mix(hitrace__text_hash(event->name) + process->index));
  if (is_new(state, out, uuid))
    put_named_track(out, uuid, process, event->name);
  const struct packet packet =
      open_event(out, TYPE_COUNTER, uuid, event->time_ns);
  if (event->real) {
    hitrace__proto_fixed64(out, EVENT_REAL, event->value.bits);
  } else {
    hitrace__proto_uint(out, EVENT_INTEGER, event->value.bits);
  }
  close_packet(out, packet);
}

static void put_instant(struct hitrace__output *out,
                        const struct hitrace__event *event) {
  const struct packet packet = open_event(
      out, TYPE_INSTANT, uuid_of(THREAD, event->thread->index), event->time_ns);
  if (event->type == HITRACE__READ_LOG) {
    put_title(out, "hitrace.log", hitrace__event_details(event).text,
              &event->id);
  } else {
    put_title(out, "hitrace.event", event->name, &event->id);
  }
  hitrace__put_perfetto_annotations(out, event);
  close_packet(out, packet);
}

/* Each arrow has instants of its own. With one id for a sender, Perfetto would
 * draw from its first receiver to its second. */
static void put_flow(struct hitrace__output *out, uint64_t flow,
                     const struct hitrace__moment *from,
                     const struct hitrace__event *to) {
  struct packet packet = open_event(
      out, TYPE_INSTANT, uuid_of(THREAD, from->thread->index), from->time_ns);
  put_title(out, "hitrace.flow", hitrace__text_of("hand over"), &to->id);
  hitrace__proto_fixed64(out, EVENT_FLOW, flow);
  close_packet(out, packet);
  packet = open_event(out, TYPE_INSTANT, uuid_of(THREAD, to->thread->index),
                      to->time_ns);
  put_title(out, "hitrace.flow", hitrace__text_of("take over"), &to->id);
  hitrace__proto_fixed64(out, EVENT_FLOW_END, flow);
  close_packet(out, packet);
}

static void put_event(void *opaque, const struct hitrace__event *event,
                      struct hitrace__output *out) {
  struct state *state = opaque;
  describe_thread(state, out, event->thread);
  const struct hitrace__moment *from =
      hitrace__follow_handovers(&state->handovers, event);
  out->failed |= state->handovers.failed;
  if (from != NULL) {
    put_flow(out, ++state->flows, from, event);
  } else if (event->slice != NULL) {
    put_slice_event(state, out, event);
  } else if (event->type == HITRACE__READ_COUNTER) {
    put_counter(state, out, event);
  } else if (hitrace__is_message(event)) {
    put_instant(out, event);
  }
}

static void put_clock(struct hitrace__output *out, unsigned id, int64_t ns) {
  const size_t clock = hitrace__proto_open(out, SNAPSHOT_CLOCK);
  hitrace__proto_uint(out, CLOCK_ID, id);
  hitrace__proto_uint(out, CLOCK_TIMESTAMP, (uint64_t)ns);
  hitrace__proto_close(out, clock);
}

static void start(void *opaque, const struct hitrace__reader *reader,
                  struct hitrace__output *out) {
  struct state *state = opaque;
  hitrace__map_init(&state->described, 0);
  hitrace__map_init(&state->lane_groups, sizeof(struct hitrace__array));
  hitrace__handovers_init(&state->handovers);

  const struct hitrace__overview overview = hitrace__reader_overview(reader);
  struct packet packet = {.outer = open_packet(out)};
  hitrace__proto_uint(out, PACKET_SEQUENCE_FLAGS, SEQUENCE_STATE_CLEARED);
  packet.inner = hitrace__proto_open(out, PACKET_CLOCK_SNAPSHOT);
  put_clock(out, CLOCK_ID_BOOTTIME, overview.started_ns);
  put_clock(out, CLOCK_ID_REALTIME,
            overview.started_ns + overview.wall_offset_ns);
  close_packet(out, packet);
}

static void release(void *opaque) {
  struct state *state = opaque;
  size_t cursor = 0;
  struct hitrace__array *group = NULL;
  while ((group = hitrace__map_next(&state->lane_groups, &cursor, NULL))) {
    free(group->items);
  }
  hitrace__map_free(&state->lane_groups);
  hitrace__map_free(&state->described);
  hitrace__handovers_free(&state->handovers);
}

const struct hitrace__format hitrace__perfetto_format = {
    sizeof(struct state), start, put_event, NULL, release,
};

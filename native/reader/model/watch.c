#include "reader/model/watch.h"

#include "common/annotation.h"

/* More than a year, and far from overflow. */
#define LONGEST_NS (UINT64_C(1) << 55)

static uint64_t at_most(uint64_t ns, uint64_t limit_ns) {
  return ns < limit_ns ? ns : limit_ns;
}

static bool read_stall(const struct hitrace__event *event,
                       struct hitrace__watched *out) {
  struct hitrace__text fields = event->fields;
  struct hitrace__text key;
  struct hitrace__text value;
  struct hitrace__stall_times times;
  uint8_t tag = 0;
  if (!hitrace__take_field(&fields, &tag, &key, &value) ||
      tag != HITRACE__FIELD_STALL || value.size < sizeof times) {
    return false;
  }
  memcpy(&times, value.data, sizeof times);
  int64_t start_ns = 0;
  if (times.duration_ns > LONGEST_NS ||
      __builtin_add_overflow(event->source->started_ns, times.start_ns,
                             &start_ns) ||
      start_ns > event->time_ns ||
      hitrace__elapsed(start_ns, event->time_ns) > LONGEST_NS) {
    return false;
  }
  const uint64_t duration_ns =
      at_most(times.duration_ns, hitrace__elapsed(start_ns, event->time_ns));
  out->kind = HITRACE__WATCHED_STALL;
  out->tid = times.tid;
  out->start_ns = start_ns;
  out->end_ns = start_ns + (int64_t)duration_ns;
  out->away_ns = at_most(times.away_ns, duration_ns);
  out->gc_ns = at_most(times.gc_ns, duration_ns - out->away_ns);
  out->ongoing = event->detail & HITRACE__STALL_ONGOING;
  out->excused = event->detail & HITRACE__STALL_EXCUSED;
  return true;
}

/* For an event whose `value` is how long it reaches back. */
static bool read_span(const struct hitrace__event *event,
                      enum hitrace__watched_kind kind,
                      struct hitrace__watched *out) {
  out->kind = kind;
  return event->value.bits <= LONGEST_NS &&
         !__builtin_sub_overflow(event->time_ns, event->value.integer,
                                 &out->start_ns);
}

bool hitrace__read_watch(const struct hitrace__event *event,
                         struct hitrace__watched *out) {
  const bool ends_gc = event->type == HITRACE__READ_END &&
                       event->slice != NULL && hitrace__is_gc(event->slice);
  const int type = (int)event->type + HITRACE__FIRST_EVENT;
  if (!ends_gc && (type < HITRACE__EVENT_STALL || type > HITRACE__EVENT_BUSY)) {
    return false;
  }
  *out = (struct hitrace__watched){.tid = event->thread->tid,
                                   .end_ns = event->time_ns};
  if (ends_gc) {
    out->kind = HITRACE__WATCHED_GC;
    out->start_ns = event->slice->begin.time_ns;
    out->name = event->slice->name;
    return true;
  }
  out->chain = event->id.chain;
  out->late = event->detail & HITRACE__STACK_LATE;
  switch (type) {
    case HITRACE__EVENT_STALL:
      return read_stall(event, out);
    case HITRACE__EVENT_SAMPLE:
      return read_span(event, HITRACE__WATCHED_SAMPLE, out);
    case HITRACE__EVENT_BUSY:
      return read_span(event, HITRACE__WATCHED_BUSY, out);
    default:
      return read_span(event, HITRACE__WATCHED_CAUGHT_UP, out);
  }
}

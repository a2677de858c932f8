#include "reader/stream/state.h"

/* Threads' clocks are corrected now and then, but never by this much. */
enum { MAX_STEP_BACK_NS = 1000000000 };

/* HiTraceId's two words. */
enum {
  ID_VALID = 1,
  CHAIN_SHIFT = 4,
  FLAGS_MASK = 0xfff,
  SPAN_SHIFT = 12,
  SPAN_MASK = 0x3ffffff,
  PARENT_SHIFT = 38,
};

enum { END_OF_CHUNK = UINT32_MAX / 2, MAX_LOOK_AHEAD = 16 };

/* Where the next record was when it was written. */
static uint32_t first_offset(const struct writer *writer) {
  return writer->chunk.kept_offset != 0 ? writer->chunk.kept_offset
                                        : writer->offset;
}

static bool is_seen(const struct writer *writer) {
  const struct place passed = writer->passed;
  return writer->file->closed_before ||
         writer->chunk.sequence < passed.sequence ||
         (writer->chunk.sequence == passed.sequence &&
          first_offset(writer) <= passed.offset);
}

static void clear_stack(struct hitrace__reader *reader, struct writer *writer,
                        enum hitrace__outcome outcome) {
  while (writer->stack != NULL) {
    hitrace__slices_give_up(&reader->slices, writer->stack, outcome,
                            writer->latest_ns, is_seen(writer));
  }
}

static void set_thread(struct hitrace__reader *reader, struct writer *writer,
                       uint32_t tid, const char *name) {
  const struct hitrace__thread *thread =
      hitrace__find_thread(reader, writer->file->process, tid, name);
  if (thread != writer->event.thread) {
    clear_stack(reader, writer, HITRACE__OUTCOME_UNFINISHED);
  }
  writer->event.thread = thread;
}

static void set_clock(struct writer *writer, uint64_t base_ns,
                      int64_t wall_offset_ns) {
  writer->base_ns = hitrace__timeline(writer->file, base_ns);
  const int64_t wall_ns = writer->base_ns - writer->file->shift_ns +
                          hitrace__sane_wall_offset(wall_offset_ns);
  /* Linux has no time before 1970, and a backend's times have no sign. */
  writer->wall_base_ns = hitrace__later(wall_ns, 0);
}

static void cross_gap(struct hitrace__reader *reader, struct writer *writer) {
  const struct chunk *next = &writer->chunk;
  while (writer->stack != NULL &&
         !(next->is_bridged &&
           hitrace__is_vouched(writer->file, writer->stack, next->copy->age))) {
    hitrace__slices_give_up(&reader->slices, writer->stack,
                            HITRACE__OUTCOME_END_LOST, writer->latest_ns,
                            is_seen(writer));
  }
  if (!next->is_bridged && writer->event.thread != NULL)
    hitrace__lose_until(writer->file, writer->base_ns);
}

static void start_chunk(struct hitrace__reader *reader, struct writer *writer) {
  struct hitrace__chunk_header header;
  memcpy(&header, writer->chunk.bytes, sizeof header);
  writer->offset = sizeof header;
  writer->events_decoded = 0;
  writer->event.id = (struct hitrace__read_id){0};
  set_clock(writer, header.base_ns, header.wall_offset_ns);

  if (writer->chunk.after_gap || header.ordinal != writer->next_ordinal)
    cross_gap(reader, writer);
  if (header.follows_drop != HITRACE__DROPPED_NOTHING &&
      header.follows_drop != HITRACE__DROPPED_OTHER) {
    clear_stack(reader, writer, HITRACE__OUTCOME_END_LOST);
  }
  writer->next_ordinal =
      writer->chunk.ends_early ? UINT32_MAX : header.ordinal + 1;
  set_thread(reader, writer, header.tid, header.thread_name);
}

static void abandon_chunk(struct hitrace__reader *reader,
                          struct writer *writer) {
  clear_stack(reader, writer, HITRACE__OUTCOME_END_LOST);
  writer->offset = END_OF_CHUNK;
}

static int64_t earliest_time(const struct writer *writer) {
  return hitrace__later(writer->latest_ns, writer->file->info.started_ns);
}

/* Times never step back, so one that is damaged and far ahead would flatten all
 * after it. The writer's next chunks give it away. We ask two, and believe none
 * that starts too early, as the damage can be in one of them instead. */
static int64_t time_limit(const struct writer *writer, uint64_t sequence) {
  const struct chunk *queue = writer->queue.items;
  int64_t limit_ns = INT64_MIN;
  for (size_t at = writer->queue_start, asked = 0;
       at < writer->queue.count && at < writer->queue_start + MAX_LOOK_AHEAD &&
       asked < 2;
       at++) {
    if (queue[at].sequence == sequence) continue;
    const int64_t base_ns = hitrace__timeline(writer->file, queue[at].base_ns);
    limit_ns = hitrace__later(limit_ns, base_ns + MAX_STEP_BACK_NS);
    asked++;
  }
  return limit_ns >= earliest_time(writer) ? limit_ns : INT64_MAX;
}

int64_t hitrace__next_chunk_time(const struct writer *writer) {
  const struct chunk *next =
      (const struct chunk *)writer->queue.items + writer->queue_start;
  const int64_t base_ns = hitrace__timeline(writer->file, next->base_ns);
  return base_ns <= time_limit(writer, next->sequence) ? base_ns
                                                       : earliest_time(writer);
}

static bool next_chunk(struct hitrace__reader *reader, struct writer *writer) {
  struct file *file = writer->file;
  hitrace__unload_chunk(reader, &writer->chunk);
  if (writer->queue_start == writer->queue.count) return false;
  const uint64_t previous = writer->chunk.sequence;
  writer->chunk = ((struct chunk *)writer->queue.items)[writer->queue_start++];
  writer->limit_ns = time_limit(writer, writer->chunk.sequence);
  hitrace__load_chunk(reader, writer->chunk.copy, &writer->chunk);
  if (writer->chunk.copy != file)
    hitrace__close_file(reader, writer->chunk.copy);
  hitrace__count_loaded(file, &writer->chunk);

  if (writer->chunk.lost) {
    if (file->fd >= 0) hitrace__update_losses(file);
    hitrace__lose_until(file, file->info.ring && !file->gone
                                  ? file->overwritten_ns
                                  : INT64_MAX);
    abandon_chunk(reader, writer);
  } else if (writer->chunk.sequence != previous ||
             writer->chunk.kept_offset != 0) {
    start_chunk(reader, writer);
  }
  return true;
}

static void read_span(struct hitrace__reader *reader, struct writer *writer,
                      uint64_t word) {
  struct hitrace__read_id *id = &writer->event.id;
  if (!id->valid) return;
  id->span = (word >> SPAN_SHIFT) & SPAN_MASK;
  id->parent_span = (uint32_t)(word >> PARENT_SHIFT);
  id->flags = word & FLAGS_MASK;
  if (reader->slices.find_parents &&
      !hitrace__slices_note(&reader->slices, id, writer->stack)) {
    hitrace__need(reader, NULL);
  }
}

static void read_context(struct hitrace__reader *reader, struct writer *writer,
                         const struct hitrace__context_record *context) {
  struct hitrace__read_id *id = &writer->event.id;
  *id = (struct hitrace__read_id){0};
  const uint64_t chain = context->id[0] >> CHAIN_SHIFT;
  const struct hitrace__trace_id trace = {
      context->trace_high, hitrace__trace_low(chain, context->trace_bits)};
  /* Zero is no id, and a backend can refuse a whole batch for it. */
  if ((context->id[0] & ID_VALID) == 0 || chain == 0 ||
      (trace.high | trace.low) == 0) {
    return;
  }
  *id = (struct hitrace__read_id){
      .chain = chain,
      .trace = trace,
      .trace_flags =
          (uint8_t)(context->trace_bits >> HITRACE__TRACE_FLAGS_SHIFT) ^ 1,
      .valid = true,
  };
  read_span(reader, writer, context->id[1]);
}

/* A record, with zeros for whatever it stops before. */
union record {
  struct hitrace__record_head head;
  struct hitrace__time_record time;
  struct hitrace__thread_record thread;
  struct hitrace__context_record context;
  struct hitrace__span_record span;
};

static bool read_setup(struct hitrace__reader *reader, struct writer *writer,
                       struct hitrace__record_head head) {
  if (head.type == HITRACE__RECORD_NAME) return true;
  union record record = {.context = {{0}, {0, 0}, 0, 0}};
  memcpy(&record, writer->chunk.bytes + writer->offset,
         head.size < sizeof record ? head.size : sizeof record);
  switch (head.type) {
    case HITRACE__RECORD_TIME:
      if (head.size < sizeof record.time) return false;
      set_clock(writer, record.time.base_ns, record.time.wall_offset_ns);
      return true;
    case HITRACE__RECORD_THREAD:
      if (head.size < sizeof record.thread) return false;
      set_thread(reader, writer, record.thread.tid, record.thread.name);
      return true;
    case HITRACE__RECORD_CONTEXT:
      if (head.size < offsetof(struct hitrace__context_record, trace_high)) {
        return false;
      }
      const struct hitrace__context_record context = record.context;
      read_context(reader, writer, &context);
      return true;
    case HITRACE__RECORD_SPAN:
      if (head.size < sizeof record.span) return false;
      read_span(reader, writer, record.span.word);
      return true;
    default:
      return head.type != 0;
  }
}

static bool read_name(const struct writer *writer, uint32_t at,
                      struct hitrace__text *name) {
  *name = (struct hitrace__text){"", 0};
  if (at == 0) return true;
  struct hitrace__record_head head;
  if (at < sizeof(struct hitrace__chunk_header) || at >= writer->offset) {
    return false;
  }
  memcpy(&head, writer->chunk.bytes + at, sizeof head);
  if (head.type != HITRACE__RECORD_NAME || head.size <= sizeof head ||
      at + head.size > writer->offset) {
    return false;
  }
  name->data = (const char *)writer->chunk.bytes + at + sizeof head;
  name->size = head.size - sizeof head - 1;
  return true;
}

static struct hitrace__text shared_fields(const struct writer *writer,
                                          uint32_t at) {
  const size_t fixed = hitrace__event_size(HITRACE__EVENT_BEGIN);
  struct hitrace__record_head head = {0};
  if (at >= sizeof(struct hitrace__chunk_header) && at < writer->offset)
    memcpy(&head, writer->chunk.bytes + at, sizeof head);
  if (head.type != HITRACE__EVENT_BEGIN || head.size < fixed ||
      at + head.size > writer->offset)
    return hitrace__text_of("");
  return hitrace__text_at((const char *)writer->chunk.bytes + at + fixed,
                          head.size - fixed);
}

static void set_flags(struct hitrace__event *event, unsigned flags) {
  event->level = flags & HITRACE__LEVEL_MASK;
  event->failed = (flags & HITRACE__FLAG_FAILED) != 0;
  event->own_task = (flags & HITRACE__FLAG_OWN_TASK) != 0;
  event->tracepoint = (flags & HITRACE__FLAG_TRACEPOINT) != 0;
  event->real = (flags & HITRACE__FLAG_REAL) != 0;
  event->cut = (flags & HITRACE__FLAG_CUT) != 0;
  event->owns_span = (flags & HITRACE__FLAG_OWNS_SPAN) != 0;
}

static bool is_known_event(unsigned type) {
  enum { FIRST_ADDED = 32, LAST_ADDED = 55 };
  return type <= HITRACE__EVENT_LINK ||
         (type >= FIRST_ADDED && type <= LAST_ADDED);
}

static bool read_event(struct hitrace__reader *reader, struct writer *writer,
                       struct hitrace__record_head head) {
  writer->events_decoded++;
  if (!is_known_event(head.type)) return true;
  size_t fixed = hitrace__event_size(head.type);
  if (head.size == HITRACE__SHORT_EVENT_SIZE && fixed > head.size)
    fixed = head.size;
  if (head.size < fixed) return false;
  const unsigned char *bytes = writer->chunk.bytes + writer->offset;
  struct hitrace__event_record record = {0};
  memcpy(&record, bytes, fixed);

  struct hitrace__event *event = &writer->event;
  event->fields =
      (struct hitrace__text){(const char *)bytes + fixed, head.size - fixed};
  if (head.type == HITRACE__EVENT_BEGIN &&
      (record.detail & HITRACE__SHARES_FIELDS)) {
    event->fields =
        shared_fields(writer, record.detail - HITRACE__SHARES_FIELDS);
    record.detail = 0;
  }
  if (!read_name(writer, record.name, &event->name) ||
      !hitrace__fields_are_whole(event->fields)) {
    return false;
  }
  int64_t time_ns = writer->base_ns + record.offset_ns;
  if (time_ns + MAX_STEP_BACK_NS < writer->latest_ns ||
      time_ns > writer->limit_ns) {
    hitrace__add_damage(reader, writer->chunk.copy, writer->chunk.index,
                        "a time out of order");
    time_ns = earliest_time(writer);
  }
  event->type = (enum hitrace__read_type)(head.type - HITRACE__FIRST_EVENT);
  set_flags(event, head.flags);
  event->seen = is_seen(writer);
  event->detail = record.detail;
  event->value.bits = record.value;
  event->time_ns = hitrace__later(time_ns, writer->latest_ns);
  event->wall_ns = writer->wall_base_ns + record.offset_ns;
  event->slice = NULL;
  event->parent_id = 0;
  event->sequence = writer->chunk.sequence;
  event->offset = first_offset(writer);
  writer->has_event = true;
  return true;
}

static bool read_record(struct hitrace__reader *reader, struct writer *writer) {
  const uint32_t left = writer->chunk.size - writer->offset;
  struct hitrace__record_head head;
  if (left < sizeof head) return false;
  memcpy(&head, writer->chunk.bytes + writer->offset, sizeof head);
  if (head.size < sizeof head || head.size > left) return false;
  const bool good = head.type >= HITRACE__FIRST_EVENT
                        ? read_event(reader, writer, head)
                        : read_setup(reader, writer, head);
  if (good) writer->offset += (uint32_t)hitrace__padded(head.size);
  return good;
}

void hitrace__decode_next(struct hitrace__reader *reader,
                          struct writer *writer) {
  const struct chunk *chunk = &writer->chunk;
  writer->has_event = false;
  while (!writer->has_event && !reader->overview.failed) {
    const char *damage = NULL;
    if (chunk->bytes != NULL && writer->offset < chunk->size) {
      if (!read_record(reader, writer)) damage = "a bad record";
    } else if (chunk->bytes != NULL && writer->offset != END_OF_CHUNK &&
               writer->events_decoded != chunk->events) {
      damage = "a wrong count of events";
    } else if (!next_chunk(reader, writer)) {
      return;
    }
    if (damage == NULL) continue;
    if (!chunk->cut) {
      hitrace__add_damage(reader, writer->chunk.copy, chunk->index, damage);
    }
    abandon_chunk(reader, writer);
  }
}

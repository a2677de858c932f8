#include "reader/stream/state.h"

/* How long a follower waits for slower threads to publish their events. */
enum { SETTLING_NS = 20000000 };

static bool comes_first(const struct turn *a, const struct turn *b) {
  return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->rank < b->rank;
}

static void push_turn(struct hitrace__reader *reader, struct turn turn) {
  if (!hitrace__need(reader,
                     hitrace__array_push(&reader->turns, sizeof turn))) {
    return;
  }
  struct turn *turns = reader->turns.items;
  size_t at = reader->turns.count - 1;
  for (; at != 0 && comes_first(&turn, &turns[(at - 1) / 2]);
       at = (at - 1) / 2) {
    turns[at] = turns[(at - 1) / 2];
  }
  turns[at] = turn;
}

static void sink_top(struct hitrace__reader *reader) {
  struct turn *turns = reader->turns.items;
  const size_t count = reader->turns.count;
  for (size_t at = 0, child = 1; child < count;
       at = child, child = 2 * at + 1) {
    if (child + 1 < count && comes_first(&turns[child + 1], &turns[child])) {
      child++;
    }
    if (!comes_first(&turns[child], &turns[at])) return;
    const struct turn sunk = turns[at];
    turns[at] = turns[child];
    turns[child] = sunk;
  }
}

static void pop_turn(struct hitrace__reader *reader) {
  struct turn *turns = reader->turns.items;
  turns[0] = turns[--reader->turns.count];
  sink_top(reader);
}

static bool can_grow(const struct hitrace__reader *reader,
                     const struct file *file) {
  return reader->follow && file->can_grow;
}

static void finish_if_drained(struct hitrace__reader *reader,
                              struct file *file) {
  if (file->busy_writers != 0 || can_grow(reader, file)) return;
  struct process *process = file->process;
  file->finished = true;
  file->finished_before = process->last_file;
  process->last_file = file;
  hitrace__count_missed(file);
  hitrace__close_file(reader, file);
  if (--process->unfinished_files == 0) {
    push_turn(reader,
              (struct turn){file->info.ended_ns, UINT64_MAX, NULL, process});
  }
}

/* A writer that has not started waits under its first chunk's time, and costs
 * no memory until then. */
static void line_up(struct hitrace__reader *reader, struct writer *writer) {
  struct file *file = writer->file;
  int64_t time_ns = writer->event.time_ns;
  if (!writer->has_event) {
    if (writer->queue_start == writer->queue.count) return;
    time_ns = hitrace__next_chunk_time(writer);
  }
  file->busy_writers++;
  const uint64_t rank = (uint64_t)file->info.index << 32 | writer->number;
  push_turn(reader, (struct turn){time_ns, rank, writer, NULL});
}

static void scan(struct hitrace__reader *reader, struct file *file) {
  if (file->scanned && !file->can_grow) return;
  if (!hitrace__reopen_file(reader, file)) {
    file->scanned = true;
    file->can_grow = false;
    return;
  }
  hitrace__update_state(reader, file);
  hitrace__queue_chunks(reader, file);
  /* Exit handlers and other threads can write on until the process is gone. */
  file->can_grow = file->info.state == HITRACE__SOURCE_LIVE ||
                   (file->info.state == HITRACE__SOURCE_EXITED && file->locked);
}

void hitrace__merge_refresh(struct hitrace__reader *reader) {
  const int64_t horizon_ns = hitrace__boot_time_now(reader) - SETTLING_NS;
  reader->drained = reader->refresh_wanted = false;
  if (reader->last_wanted) reader->follow = false;
  hitrace__find_files(reader);
  struct boot *boots = reader->boots.items;
  for (size_t i = 0; i < reader->boots.count; i++) {
    boots[i].has_live_file = false;
  }
  for (size_t i = 0; i < reader->files.count; i++) {
    struct file *file = hitrace__file_at(reader, i);
    if (file->finished) continue;
    scan(reader, file);
    if (can_grow(reader, file)) boots[file->boot].has_live_file = true;
  }

  for (size_t i = 0; i < reader->files.count; i++) {
    struct file *file = hitrace__file_at(reader, i);
    if (file->finished) continue;
    file->horizon_ns = boots[file->boot].has_live_file
                           ? horizon_ns + file->shift_ns
                           : INT64_MAX;
    file->busy_writers = 0;
    size_t cursor = 0;
    struct writer **writer = NULL;
    while ((writer = hitrace__map_next(&file->writers, &cursor, NULL))) {
      line_up(reader, *writer);
    }
    finish_if_drained(reader, file);
  }
}

static void advance_top(struct hitrace__reader *reader) {
  struct turn *top = reader->turns.items;
  struct writer *writer = top->writer;
  hitrace__decode_next(reader, writer);
  if (writer->has_event) {
    top->time_ns = hitrace__later(top->time_ns, writer->event.time_ns);
    writer->event.time_ns = top->time_ns;
    sink_top(reader);
    return;
  }
  pop_turn(reader);
  writer->file->busy_writers--;
  finish_if_drained(reader, writer->file);
}

static enum hitrace__outcome outcome_at_close(const struct process *process,
                                              const struct slice *slice) {
  if (hitrace__may_have_lost_end(process->last_file, slice))
    return HITRACE__OUTCOME_END_LOST;
  return process->last_file->info.state == HITRACE__SOURCE_LIVE
             ? HITRACE__OUTCOME_RUNNING
             : HITRACE__OUTCOME_UNFINISHED;
}

static void start_closing(struct hitrace__reader *reader,
                          struct process *process, int64_t end_ns) {
  while (process->open_slices != NULL) {
    struct slice *slice = process->open_slices;
    hitrace__slices_give_up(&reader->slices, slice,
                            outcome_at_close(process, slice), end_ns,
                            process->last_file->closed_before);
  }
  reader->closing = process;
}

/* Once every NO_END is out, a position can call the files done. */
static void finish_closing(struct hitrace__reader *reader) {
  struct file *file = reader->closing->last_file;
  for (; file != NULL && !file->closed; file = file->finished_before) {
    if (file->can_grow) continue;
    file->closed = true;
    hitrace__free_writers(reader, file);
  }
  reader->closing = NULL;
}

static void give_up_oldest(struct hitrace__reader *reader,
                           const struct hitrace__event *next) {
  struct slice *oldest = hitrace__oldest(reader->slices.all, LIST_ALL);
  if (!reader->over_limit) {
    hitrace__add_problem(reader, oldest->info.begin.source->path, "LIMIT",
                         "has too many slices open at once (the limit is %d); "
                         "the oldest were left without an end",
                         HITRACE__MAX_OPEN_SLICES);
  }
  reader->over_limit = true;
  hitrace__slices_give_up(&reader->slices, oldest, HITRACE__OUTCOME_END_LOST,
                          next->time_ns, next->seen);
}

static const struct hitrace__event *take_event(struct hitrace__reader *reader,
                                               struct writer *writer) {
  struct hitrace__event *event = &writer->event;
  struct file *file = writer->file;
  if (!hitrace__slices_take(&reader->slices, event, &writer->stack,
                            &file->process->open_slices)) {
    return hitrace__need(reader, NULL);
  }
  reader->turn_taken = true;
  reader->overview.events_read++;
  if (event->slice == NULL && (event->type == HITRACE__READ_END ||
                               event->type == HITRACE__READ_ASYNC_END)) {
    reader->overview.orphan_ends++;
  }
  writer->latest_ns = event->time_ns;
  file->info.ended_ns = hitrace__later(file->info.ended_ns, event->time_ns);
  if (event->seen) {
    file->read_again++;
  } else {
    file->read_new++;
    writer->passed = (struct place){event->sequence, event->offset};
  }
  return event;
}

const struct hitrace__event *hitrace__merge_next(
    struct hitrace__reader *reader) {
  hitrace__slices_release(&reader->slices);
  if (reader->turn_taken) {
    reader->turn_taken = false;
    advance_top(reader);
  }
  while (!reader->overview.failed) {
    if (hitrace__slices_next_no_end(&reader->slices, &reader->no_end)) {
      return &reader->no_end;
    }
    if (reader->closing != NULL) finish_closing(reader);
    if (reader->turns.count == 0) {
      if (!reader->refresh_wanted) break;
      hitrace__merge_refresh(reader);
      continue;
    }

    const struct turn top = *(struct turn *)reader->turns.items;
    if (top.writer == NULL) {
      pop_turn(reader);
      start_closing(reader, top.process, top.time_ns);
    } else if (top.time_ns > top.writer->file->horizon_ns) {
      pop_turn(reader);
    } else if (!top.writer->has_event) {
      advance_top(reader);
    } else if (hitrace__slices_over_limit(&reader->slices)) {
      give_up_oldest(reader, &top.writer->event);
    } else {
      return take_event(reader, top.writer);
    }
  }
  for (size_t i = 0; i < reader->files.count; i++) {
    hitrace__count_missed(hitrace__file_at(reader, i));
  }
  reader->drained = true;
  return NULL;
}

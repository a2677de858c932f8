#include "reader/stream/losses.h"

#include "common/lost_ends.h"
#include "reader/stream/state.h"

void hitrace__update_losses(struct file *file) {
  struct hitrace__file_header header = {0};
  if (!hitrace__reread_header(file, &header)) return;
  struct losses *losses = &file->losses;
  losses->keeps_ends = (header.flags & HITRACE__KEEPS_ENDS) != 0;
  losses->shelves_cleared = header.shelves_cleared;
  losses->overwritten = header.overwritten;
  losses->lost_ns = hitrace__timeline(file, header.lost_ns);
  memcpy(losses->lost_ends, (const void *)header.lost_ends,
         sizeof losses->lost_ends);
  file->info.dropped = header.dropped;
  file->info.overwritten =
      hitrace__less(losses->overwritten, losses->recovered);
  file->overwritten_ns = hitrace__timeline(file, header.overwritten_ns);
  if (header.dropped != 0 && !losses->keeps_ends) {
    hitrace__lose_until(file, INT64_MAX);
  }
}

bool hitrace__was_outrun(const struct file *file, uint64_t overwritten) {
  return hitrace__less(overwritten, file->loaded_then_overwritten) >
         file->losses.overwritten_at_first;
}

/* Of the events that the ring has overwritten, takes away those that we got.
 * While it wraps this can be too few, and later counts catch up. */
void hitrace__count_missed(struct file *file) {
  const uint64_t got = file->loaded_then_overwritten + file->losses.recovered +
                       hitrace__less(file->read_before, file->read_again);
  const uint64_t missed = hitrace__less(file->overwritten_at_scan, got);
  if (missed > file->missed_this_run) {
    file->missed_this_run = missed;
    if (hitrace__was_outrun(file, file->overwritten_at_scan))
      hitrace__lose_until(file, file->overwritten_ns);
  }
  if (missed > file->info.missed) file->info.missed = missed;
}

bool hitrace__is_vouched(const struct file *file, const struct slice *slice,
                         uint32_t age) {
  const struct hitrace__event *begin = &slice->info.begin;
  const uint32_t *newest =
      hitrace__map_get(&file->vouched, begin->sequence, begin->offset);
  return newest != NULL && *newest <= age;
}

static const struct writer *writer_of(const struct slice *sync_slice) {
  return (const struct writer *)((const char *)sync_slice->stack -
                                 offsetof(struct writer, stack));
}

static bool may_have_dropped(const struct file *file, const struct slice *slice,
                             unsigned bit) {
  return slice->info.begin.time_ns <= file->losses.lost_ns &&
         hitrace__has_end_bit(file->losses.lost_ends, bit);
}

bool hitrace__may_have_lost_end(const struct file *file,
                                const struct slice *slice) {
  const struct process *process = file->process;
  const struct hitrace__event *begin = &slice->info.begin;
  if (slice->info.async) {
    return begin->time_ns <= process->ends_lost_until_ns ||
           may_have_dropped(file, slice,
                            hitrace__end_bit(true, begin->value.bits)) ||
           (begin->time_ns <= file->losses.unvouched_until_ns &&
            !hitrace__is_vouched(file, slice, 0) &&
            hitrace__map_get(&file->vouched, begin->sequence, WHOLE_CHUNK) ==
                NULL);
  }
  /* A gap in a thread's own events has already cleared its stack, so only a
   * loss after its last chunk can hide the end of a sync slice. */
  if (process->ends_lost_until_ns == INT64_MAX || begin->source != &file->info)
    return true;
  const struct writer *writer = writer_of(slice);
  return (writer->gap_ahead &&
          hitrace__was_outrun(file, file->losses.overwritten)) ||
         (writer->chunk.ends_early && !hitrace__is_vouched(file, slice, 0)) ||
         may_have_dropped(file, slice, hitrace__end_bit(false, writer->number));
}

bool hitrace__is_surely_open(const struct hitrace__slice *slice) {
  const char *source = (const char *)slice->begin.source;
  return !hitrace__may_have_lost_end(
      (const struct file *)(source - offsetof(struct file, info)),
      (const struct slice *)slice);
}

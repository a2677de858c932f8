/* Any files give a stream that keeps the promises of reader/model/event.h, and
 * a reader that resumes gives each event once. */
#include "reader/analysis/chain_search.h"
#include "support/files.h"

struct tally {
  long open_slices;
  int64_t latest_ns;
  /* A sum over the recorded events that were not `seen`. */
  uint64_t fresh;
};

static void check_slice(const struct hitrace__event *event,
                        struct tally *tally) {
  struct hitrace__slice *slice = event->slice;
  const bool closes = hitrace__closes_slice(event);
  CHECK(slice->user[0].number++ == closes);
  tally->open_slices += closes ? -1 : 1;
  CHECK(slice->id != 0);
  CHECK(slice->end_ns >= slice->begin.time_ns);
  CHECK(slice->begin.source->process == event->source->process);
  CHECK(!closes || slice->outcome != HITRACE__OUTCOME_OPEN);
}

static void read_some(struct hitrace__reader *reader, size_t limit,
                      struct tally *tally) {
  const struct hitrace__event *event = NULL;
  for (; limit != 0 && (event = hitrace__reader_next(reader)); limit--) {
    CHECK(event->thread->process == event->source->process);
    CHECK(event->id.valid == (event->id.chain != 0));
    CHECK(event->id.valid == (event->id.trace.high || event->id.trace.low));
    if (event->slice != NULL) check_slice(event, tally);
    if (event->type == HITRACE__READ_NO_END) continue;
    CHECK(event->wall_ns >= 0);
    CHECK(event->time_ns >= tally->latest_ns);
    tally->latest_ns = event->time_ns;
    if (event->seen) continue;
    tally->fresh += (event->source->key | 1) * (event->sequence | 1) +
                    (uint64_t)event->offset * event->offset;
  }
}

static uint64_t read_all(struct hitrace__read_options options) {
  struct hitrace__reader *reader = open_files(options);
  CHECK(reader != NULL);
  struct tally tally = {.latest_ns = INT64_MIN};
  read_some(reader, SIZE_MAX, &tally);
  hitrace__reader_refresh(reader, true);
  /* What a follower held back can be older than another boot's events. */
  tally.latest_ns = INT64_MIN;
  read_some(reader, SIZE_MAX, &tally);
  CHECK(tally.open_slices == 0);
  close_files(reader);
  return tally.fresh;
}

static uint64_t read_in_two_goes(size_t first_count) {
  struct hitrace__reader *reader =
      open_files((struct hitrace__read_options){0});
  struct tally first = {.latest_ns = INT64_MIN};
  read_some(reader, first_count, &first);
  struct hitrace__output position = {0};
  hitrace__reader_save(reader, &position);
  close_files(reader);
  const uint64_t rest = read_all((struct hitrace__read_options){
      .position = {position.data, position.size}});
  free(position.data);
  return first.fresh + rest;
}

static void search(struct input digits) {
  struct hitrace__reader *reader =
      open_files((struct hitrace__read_options){.skip_parents = true});
  const struct hitrace__text text = {digits.bytes, digits.size};
  struct hitrace__found_chains found = {0};
  while (hitrace__find_chains(reader, text, &found)) continue;
  CHECK(found.count < 2 || found.chains[0] != found.chains[1]);
  close_files(reader);
}

void fuzz(struct input input) {
  const bool follow = take_choice(&input, 2);
  const size_t first_count = take_number(&input, 1);
  const struct input digits = take_bytes(&input, 1);
  unpack_files(input);
  CHECK(read_all((struct hitrace__read_options){.follow = follow}) ==
        read_in_two_goes(first_count));
  search(digits);
}

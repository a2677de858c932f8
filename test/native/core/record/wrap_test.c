/* Reads a small ring, afresh and as a follower, while three threads lap it. */
#include <hitrace/hitrace.h>
#include <inttypes.h>
#include <stdatomic.h>

#include "support/stream.h"
#include "support/trial.h"

enum { WRITERS = 3, RING_KB = 128 };

static atomic_bool must_stop;

/* The pauses let the reader win some races and lose others. */
static void *write_in_bursts(void *stream) {
  while (!must_stop) {
    write_events(stream, random_below(3000));
    nap_up_to(200);
  }
  return NULL;
}

static void read_while_wrapping(void) {
  const struct path dir = scratch("ring");
  REQUIRE(hitrace_recorder_start(dir.text, HITRACE_MODE_RING, RING_KB) == 0);
  struct hitrace__reader *follower = open_reader(dir.text, true);
  struct stream streams[WRITERS];
  pthread_t threads[WRITERS];
  for (uint32_t index = 0; index < WRITERS; index++) {
    streams[index] = (struct stream){.index = index};
    threads[index] = start_thread(write_in_bursts, &streams[index]);
  }

  struct tally followed = {0};
  uint64_t read_afresh = 0;
  int reads = 0;
  while (reads < rounds(10, 1000)) {
    const struct tally tally = check_recording(dir.text);
    read_afresh += tally.events;
    reads += tally.overwritten != 0;
    hitrace__reader_refresh(follower, false);
    check_events(follower, &followed);
  }

  must_stop = true;
  uint64_t written = 0;
  for (int index = 0; index < WRITERS; index++) {
    pthread_join(threads[index], NULL);
    written += streams[index].completed;
  }
  hitrace_recorder_stop();
  hitrace__reader_refresh(follower, true);
  check_events(follower, &followed);
  const struct hitrace__source *source = hitrace__reader_source(follower, 0);
  REQUIRE(followed.problems == 0 && read_afresh > 0);
  REQUIRE(followed.events + source->missed == written);
  hitrace__reader_close(follower);
  report("Wrapping ring",
         "%d reads and a follower checked %" PRIu64 " events, while %" PRIu64
         " went through %d KiB",
         reads, read_afresh + followed.events, written, RING_KB);
}

static void no_event_is_torn_and_each_is_read_or_counted(void **state) {
  (void)state;
  assert_goes_on(read_while_wrapping, NULL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TRIAL(no_event_is_torn_and_each_is_read_or_counted)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

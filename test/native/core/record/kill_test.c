/* Kills a writer of four threads at random moments. Counters in shared memory
 * say exactly which events it had completed. */
#include <hitrace/hitrace.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common/format.h"
#include "support/stream.h"
#include "support/trial.h"

enum {
  WRITERS = 4,
  RING_KB = 256,
  /* A kill can fall between emptying a chunk and counting its events. */
  MOST_UNCOUNTED = HITRACE__MIN_CHUNK_SIZE / 8,
};

static struct stream *streams;
static hitrace_mode mode;
static bool starts_busy;
static long lifetime_ns;
/* Kills that found the growing thread ahead of the writers. */
static int growing;

static void *write_for_ever(void *stream) {
  write_events(stream, UINT64_MAX);
  return NULL;
}

static void write_until_killed(void) {
  timer_t timer = {0};
  struct sigevent kill = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
  const struct itimerspec when = {.it_value = {.tv_nsec = lifetime_ns}};
  REQUIRE(timer_create(CLOCK_MONOTONIC, &kill, &timer) == 0);
  if (!starts_busy) REQUIRE(timer_settime(timer, 0, &when, NULL) == 0);

  const size_t size_kb = mode == HITRACE_MODE_RING ? RING_KB : 0;
  REQUIRE(hitrace_recorder_start(scratch("trace").text, mode, size_kb) == 0);
  if (starts_busy) {
    write_events(&streams[0], BUSY_EVENTS);
    REQUIRE(timer_settime(timer, 0, &when, NULL) == 0);
  }
  for (int index = 1; index < WRITERS; index++) {
    start_thread(write_for_ever, &streams[index]);
  }
  /* A ring may keep an exited thread's chunk longer than later ones. */
  if (mode == HITRACE_MODE_RING) write_for_ever(&streams[0]);
  for (;;) write_events_on_thread(&streams[0], 1 + random_below(2000));
}

static struct tally kill_and_read(void) {
  for (uint32_t index = 0; index < WRITERS; index++) {
    streams[index] = (struct stream){.index = index};
  }
  /* From 1 ns to 16 ms, often enough inside the start of the recording. */
  lifetime_ns = 1 + random_below(1U << (19 + random_below(6)));
  const struct ending ending = run_apart(write_until_killed);
  assert_string_equal(ending.messages, "");
  assert_true(WIFSIGNALED(ending.status) && WTERMSIG(ending.status) == SIGKILL);

  const struct tally tally = check_recording(scratch("trace").text);
  growing += was_grown_ahead(scratch("trace").text);
  remove_tree(scratch("trace").text);
  uint64_t written = 0;
  for (int index = 0; index < WRITERS; index++) {
    /* The call that the kill cut short may have published its event. */
    const uint64_t completed = streams[index].completed;
    /* The ring can lap a thread that is not running. */
    const bool was_lapped =
        !tally.is_past_begins[index] && tally.overwritten != 0;
    const uint64_t end = was_lapped ? completed : tally.end[index];
    assert_in_range(end, completed, completed + 1);
    written += end;
  }
  assert_int_equal(tally.gaps, 0);
  assert_in_range(written - tally.events - tally.overwritten, 0,
                  mode == HITRACE_MODE_RING ? MOST_UNCOUNTED : 0);
  return tally;
}

static void every_completed_event_survives_a_kill(void **state) {
  (void)state;
  streams = mmap(NULL, WRITERS * sizeof *streams, PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  assert_true(streams != MAP_FAILED);
  uint64_t events = 0;
  int kills = 0;
  int wrapped = 0;
  int early = 0;
  /* A busy machine can need more kills before one finds each state. */
  for (; kills - early < rounds(10, 1000) || !wrapped || !growing; kills++) {
    assert_true(kills < rounds(500, 20000));
    starts_busy = kills % 16 < 2;
    mode = kills % 2 ? HITRACE_MODE_RING : HITRACE_MODE_FULL;
    const struct tally tally = kill_and_read();
    events += tally.events;
    wrapped += tally.overwritten != 0;
    early += tally.events == 0;
  }
  report("Kills",
         "%d while writing (%d in a wrapped ring, %d in a file growing ahead) "
         "and %d while starting; "
         "%" PRIu64 " events read back",
         kills - early, wrapped, growing, early, events);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TRIAL(every_completed_event_survives_a_kill)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

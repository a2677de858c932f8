/* Does everything to the recorder at once, each on a thread of its own. */
#include <errno.h>
#include <glob.h>
#include <hitrace/hitrace.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/stream.h"
#include "support/trial.h"

#if defined(__SANITIZE_THREAD__)
#define SANITIZER ", TSan"
#elif defined(__SANITIZE_ADDRESS__)
#define SANITIZER ", ASan"
#else
#define SANITIZER ""
#endif

struct actor {
  const char *deeds;
  /* Returns whether it had an effect. */
  bool (*act)(void);
  _Atomic int count;
  pthread_t thread;
};

static struct stream streams[] = {{.index = 0}, {.index = 1}, {.index = 2}};
static atomic_bool must_stop;
static uint32_t longest_pause_us = 2000;
static _Atomic uint64_t events_checked;
/* A sanitizer's own locks do not survive a fork while they are held, so under
 * one, a fork waits for the actors that allocate or start threads. */
static pthread_rwlock_t fork_lock =
    PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
/* Held while a child lives, as it would complain of a removed directory. */
static pthread_mutex_t child_lock = PTHREAD_MUTEX_INITIALIZER;

static void check_and_remove(const char *dir) {
  pthread_rwlock_rdlock(&fork_lock);
  events_checked += check_recording(dir).events;
  remove_tree(dir);
  pthread_rwlock_unlock(&fork_lock);
}

static void *write_steadily(void *stream) {
  while (!must_stop) {
    errno = EDOM;
    write_events(stream, 500);
    REQUIRE(errno == EDOM);
    nap_up_to(100);
  }
  return NULL;
}

static bool start_and_stop(void) {
  const struct path dir = scratch("own");
  const hitrace_mode mode = (hitrace_mode)random_below(2);
  REQUIRE(hitrace_recorder_start(dir.text, mode, 64U << random_below(4)) == 0);
  nap_up_to(3000);
  hitrace_recorder_stop();
  if (random_below(8) == 0) {
    pthread_mutex_lock(&child_lock);
    check_and_remove(dir.text);
    pthread_mutex_unlock(&child_lock);
  }
  return true;
}

/* Stops at once, in the midst of the growing thread's work, or a little later.
 */
static bool grow_and_stop(void) {
  static struct stream stream = {.index = 4};
  const struct path dir = scratch("own");
  const hitrace_mode mode = (hitrace_mode)random_below(2);
  REQUIRE(hitrace_recorder_start(dir.text, mode, 4096) == 0);
  write_events(&stream, BUSY_EVENTS);
  if (random_below(2) == 0) nap_up_to(3000);
  pthread_rwlock_rdlock(&fork_lock);
  const bool has_grown = was_grown_ahead(dir.text);
  pthread_rwlock_unlock(&fork_lock);
  hitrace_recorder_stop();
  pthread_mutex_lock(&child_lock);
  REQUIRE(!was_grown_ahead(dir.text));
  check_and_remove(dir.text);
  pthread_mutex_unlock(&child_lock);
  return has_grown;
}

static bool take_snapshot(void) {
  const struct path dir = scratch("snapshot");
  pthread_rwlock_rdlock(&fork_lock);
  const int error = hitrace_recorder_snapshot(dir.text);
  pthread_rwlock_unlock(&fork_lock);
  REQUIRE(error == 0 || error == -ENODATA);
  if (error == 0) check_and_remove(dir.text);
  return error == 0;
}

static bool capture(void) {
  static uint64_t capture_id;
  set_capture(++capture_id);
  nap_up_to(5000);
  set_capture(0);
  return true;
}

static bool exit_a_thread(void) {
  pthread_rwlock_rdlock(&fork_lock);
  write_events_on_thread(&streams[2], random_below(300));
  pthread_rwlock_unlock(&fork_lock);
  return true;
}

static void hear(bool is_on) {
  (void)is_on;
  (void)OH_HiTrace_IsTraceEnabled();
}

static bool listen(void) {
  const int32_t index = OH_HiTrace_RegisterTraceListener(hear);
  nap_up_to(3000);
  REQUIRE(OH_HiTrace_UnregisterTraceListener(index) == 0);
  return true;
}

static bool fork_and_write(void) {
  static struct stream stream = {.index = 3};
  const bool must_wait = SANITIZER[0] != '\0';
  write_events(&stream, 16);
  pthread_mutex_lock(&child_lock);
  if (must_wait) pthread_rwlock_wrlock(&fork_lock);
  const pid_t child = fork();
  if (child == 0) {
    alarm(100);
    write_events(&stream, 200);
    _exit(0);
  }
  if (must_wait) pthread_rwlock_unlock(&fork_lock);
  require_success(child);
  pthread_mutex_unlock(&child_lock);
  stream.completed += 200;
  return true;
}

static void *perform(void *argument) {
  struct actor *actor = argument;
  for (; !must_stop; nap_up_to(longest_pause_us)) actor->count += actor->act();
  return NULL;
}

static const struct actor starter = {.deeds = "starts and stops",
                                     .act = start_and_stop};
static const struct actor grower = {.deeds = "files grown ahead",
                                    .act = grow_and_stop};
static const struct actor forker = {.deeds = "forks", .act = fork_and_write};
static const struct actor listener = {.deeds = "listeners", .act = listen};

/* Goes on until each actor has had an effect `count` times. */
static void race(const char *title, int count, struct actor first,
                 struct actor last) {
  struct actor actors[] = {first,
                           {.deeds = "snapshots", .act = take_snapshot},
                           {.deeds = "captures", .act = capture},
                           {.deeds = "thread exits", .act = exit_a_thread},
                           last};
  struct actor *const end = actors + sizeof actors / sizeof *actors;
  set_capture(0);
  /* A sanitizer's list of threads does not survive a fork either, so only this
   * process, which reads the setting at its first marker, may start any. */
  write_events(&streams[0], 8);
  if (SANITIZER[0] != '\0') setenv("HITRACE_CONTROL", "off", 1);
  const pthread_t writers[] = {start_thread(write_steadily, &streams[0]),
                               start_thread(write_steadily, &streams[1])};
  for (struct actor *actor = actors; actor < end; actor++) {
    actor->thread = start_thread(perform, actor);
  }
  for (struct actor *actor = actors; actor < end; actor++) {
    while (actor->count < count) usleep(10000);
  }
  must_stop = true;
  char deeds[256];
  int size = 0;
  for (struct actor *actor = actors; actor < end; actor++) {
    pthread_join(actor->thread, NULL);
    size += snprintf(deeds + size, sizeof deeds - (size_t)size, "%d %s, ",
                     actor->count, actor->deeds);
  }
  pthread_join(writers[0], NULL);
  pthread_join(writers[1], NULL);
  for (uint64_t id = 1; id <= (uint64_t)actors[2].count; id++) {
    events_checked += check_recording(capture_dir(id).text).events;
  }
  REQUIRE(events_checked > 0);
  report(title, "%s%" PRIu64 " events checked", deeds, events_checked);
}

static void race_with_forks(void) {
  race("Races with fork" SANITIZER, rounds(10, 200), starter, forker);
}

static void race_with_listeners(void) {
  race("Races with listeners" SANITIZER, rounds(10, 200), starter, listener);
}

static void race_with_growth(void) {
  /* Each snapshot is now a large one. */
  longest_pause_us = 30000;
  race("Races with growth" SANITIZER, rounds(1, 8), grower, forker);
}

/* The marker that takes a file past 1 MiB calls for the growing thread, which
 * then finds the file stopped. */
static void stop_as_growth_begins(void) {
  for (int round = 0; round < rounds(3, 10); round++) {
    const struct path dir = scratch("own");
    REQUIRE(hitrace_recorder_start(dir.text, HITRACE_MODE_FULL, 4096) == 0);
    glob_t found;
    REQUIRE(glob(scratch("own/*").text, 0, NULL, &found) == 0);
    for (struct stat status = {0}; status.st_size <= 1 << 20;) {
      write_events(&streams[0], 16);
      REQUIRE(stat(found.gl_pathv[0], &status) == 0);
    }
    hitrace_recorder_stop();
    globfree(&found);
    REQUIRE(check_recording(dir.text).end[0] == streams[0].completed);
    remove_tree(dir.text);
  }
}

static void a_stop_races_with_the_growing_thread(void **state) {
  (void)state;
  assert_goes_on(stop_as_growth_begins, NULL);
}

static void growth_races_with_the_rest(void **state) {
  (void)state;
  assert_goes_on(race_with_growth, NULL);
}

static void forks_race_with_the_rest(void **state) {
  (void)state;
  assert_goes_on(race_with_forks, NULL);
}

static void listeners_race_with_the_rest(void **state) {
  (void)state;
  assert_goes_on(race_with_listeners, NULL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TRIAL(forks_race_with_the_rest), TRIAL(listeners_race_with_the_rest),
      TRIAL(growth_races_with_the_rest),
      TRIAL(a_stop_races_with_the_growing_thread)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

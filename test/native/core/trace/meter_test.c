/* Markers, the recorder and listeners, read back with the reader. */
#include <errno.h>
#include <ftw.h>
#include <hitrace/hitrace.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmocka.h>

#include "reader/stream/reader.h"

static char dir[64];
static struct hitrace__reader *reader;

static int make_dir(void **state) {
  (void)state;
  (void)snprintf(dir, sizeof dir, "/tmp/hitrace-meter-XXXXXX");
  return mkdtemp(dir) == NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind,
                        struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

static int clean_up(void **state) {
  (void)state;
  hitrace_recorder_stop();
  if (reader != NULL) hitrace__reader_close(reader);
  reader = NULL;
  return nftw(dir, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void stop_and_read(void) {
  hitrace_recorder_stop();
  reader = hitrace__reader_open((const char *[]){dir}, 1,
                                &(struct hitrace__read_options){0});
  assert_non_null(reader);
}

static void assert_text(struct hitrace__text text, const char *expected) {
  assert_int_equal(text.size, strlen(expected));
  if (text.size != 0) assert_memory_equal(text.data, expected, text.size);
}

static const struct hitrace__event *expect(enum hitrace__read_type type,
                                           int level, const char *name,
                                           int64_t value) {
  const struct hitrace__event *event = hitrace__reader_next(reader);
  assert_non_null(event);
  assert_int_equal(event->type, type);
  assert_int_equal(event->level, level);
  assert_text(event->name, name);
  assert_int_equal(event->value.integer, value);
  return event;
}

static void every_marker_comes_back(void **state) {
  (void)state;
  OH_HiTrace_StartTrace("before");
  assert_false(OH_HiTrace_IsTraceEnabled());
  assert_int_equal(hitrace_recorder_start(dir, HITRACE_MODE_FULL, 0), 0);
  assert_true(OH_HiTrace_IsTraceEnabled());
  errno = EDOM;
  OH_HiTrace_StartTrace("outer");
  OH_HiTrace_StartTraceEx(HITRACE_LEVEL_INFO, NULL, "a=1");
  OH_HiTrace_CountTraceEx(HITRACE_LEVEL_DEBUG, "hidden", 1);
  OH_HiTrace_CountTraceEx((HiTrace_Output_Level)4, "dropped", 1);
  OH_HiTrace_FinishTraceEx(HITRACE_LEVEL_INFO);
  OH_HiTrace_FinishTrace();
  OH_HiTrace_StartAsyncTrace("job", -1);
  OH_HiTrace_FinishAsyncTrace("job", -1);
  OH_HiTrace_StartAsyncTraceEx(HITRACE_LEVEL_CRITICAL, "job", 2, "net", NULL);
  OH_HiTrace_FinishAsyncTraceEx(HITRACE_LEVEL_CRITICAL, "job", 2);
  OH_HiTrace_CountTrace("count", INT64_MIN);
  assert_int_equal(errno, EDOM);

  stop_and_read();
  expect(HITRACE__READ_BEGIN, 3, "outer", 0);
  assert_text(
      hitrace__event_details(expect(HITRACE__READ_BEGIN, 1, "", 0)).args,
      "a=1");
  expect(HITRACE__READ_END, 1, "", 0);
  expect(HITRACE__READ_END, 3, "outer", 0);
  expect(HITRACE__READ_ASYNC_BEGIN, 3, "job", -1);
  expect(HITRACE__READ_ASYNC_END, 3, "job", -1);
  assert_text(
      hitrace__event_details(expect(HITRACE__READ_ASYNC_BEGIN, 2, "job", 2))
          .category,
      "net");
  expect(HITRACE__READ_ASYNC_END, 2, "job", 2);
  expect(HITRACE__READ_COUNTER, 3, "count", INT64_MIN);
  assert_null(hitrace__reader_next(reader));
}

static void a_reused_buffer_gives_each_name_its_text(void **state) {
  (void)state;
  enum { COUNT = 50000 };
  char name[32];
  assert_int_equal(hitrace_recorder_start(dir, HITRACE_MODE_FULL, 0), 0);
  for (int index = 0; index < COUNT; index++) {
    (void)snprintf(name, sizeof name, "name %d", index / 3 % 700);
    OH_HiTrace_CountTrace(name, index);
  }
  stop_and_read();
  for (int index = 0; index < COUNT; index++) {
    (void)snprintf(name, sizeof name, "name %d", index / 3 % 700);
    expect(HITRACE__READ_COUNTER, 3, name, index);
  }
}

static void long_text_is_cut_and_costs_no_other_field(void **state) {
  (void)state;
  char text[6000] = {0};
  memset(text, 'x', sizeof text - 1);
  memcpy(text + 1023, (const char[]){'\xc3', '\xa9'}, 2);
  assert_int_equal(hitrace_recorder_start(dir, HITRACE_MODE_RING, 64), 0);
  OH_HiTrace_StartAsyncTraceEx(HITRACE_LEVEL_INFO, text, 7, text, text);
  stop_and_read();
  text[1023] = '\0';
  const struct hitrace__event *event =
      expect(HITRACE__READ_ASYNC_BEGIN, 1, text, 7);
  assert_true(event->cut);
  assert_text(hitrace__event_details(event).category, text);
  assert_text(hitrace__event_details(event).args, text);
}

static void a_full_file_keeps_the_first_and_counts_the_rest(void **state) {
  (void)state;
  assert_int_equal(hitrace_recorder_start(dir, HITRACE_MODE_FULL, 63), -EINVAL);
  assert_int_equal(hitrace_recorder_start(dir, HITRACE_MODE_FULL, 64), 0);
  assert_int_equal(hitrace_recorder_start(dir, HITRACE_MODE_FULL, 64),
                   -EALREADY);
  for (int index = 0; index < 10000; index++) OH_HiTrace_CountTrace("n", index);
  stop_and_read();
  const struct hitrace__source *source = hitrace__reader_source(reader, 0);
  assert_in_range(source->events, 2000, 64 * 1024 / 16);
  assert_int_equal(source->events + source->dropped, 10000);
  for (uint64_t index = 0; index < source->events; index++) {
    expect(HITRACE__READ_COUNTER, 3, "n", (int64_t)index);
  }
}

static int64_t boot_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_BOOTTIME, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Each counter holds a reading of the kernel's clock taken just before it. */
static void times_agree_with_the_kernels_clock(void **state) {
  (void)state;
  enum { COUNT = 200000, SLACK_NS = 5000 };
  assert_int_equal(hitrace_recorder_start(dir, HITRACE_MODE_FULL, 0), 0);
  for (int index = 0; index < COUNT; index++)
    OH_HiTrace_CountTrace("t", boot_ns());
  stop_and_read();
  int64_t previous_ns = 0;
  for (int index = 0; index < COUNT; index++) {
    const struct hitrace__event *event = hitrace__reader_next(reader);
    assert_in_range(event->value.integer, previous_ns,
                    event->time_ns + SLACK_NS);
    previous_ns = event->time_ns - SLACK_NS;
  }
}

static void *count_once(void *unused) {
  OH_HiTrace_CountTrace("thread", 1);
  return unused;
}

static void short_lived_threads_share_chunks(void **state) {
  (void)state;
  assert_int_equal(hitrace_recorder_start(dir, HITRACE_MODE_FULL, 64), 0);
  for (int index = 0; index < 300; index++) {
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, count_once, NULL), 0);
    pthread_join(thread, NULL);
  }
  stop_and_read();
  uint32_t previous_tid = 0;
  for (int index = 0; index < 300; index++) {
    const uint32_t tid =
        expect(HITRACE__READ_COUNTER, 3, "thread", 1)->thread->tid;
    assert_int_not_equal(tid, previous_tid);
    previous_tid = tid;
  }
}

static sem_t heard_all;
static char heard[8];

static void listen_four_times(bool is_on) {
  heard[strlen(heard)] = is_on ? '1' : '0';
  if (strlen(heard) < 4) return;
  OH_HiTrace_UnregisterTraceListener(0);
  sem_post(&heard_all);
}

static void a_listener_hears_each_change_and_can_remove_itself(void **state) {
  (void)state;
  sem_init(&heard_all, 0, 0);
  assert_int_equal(OH_HiTrace_RegisterTraceListener(NULL), -2);
  assert_int_equal(OH_HiTrace_RegisterTraceListener(listen_four_times), 0);
  for (int round = 0; round < 3; round++) {
    assert_int_equal(hitrace_recorder_start(dir, HITRACE_MODE_FULL, 0), 0);
    hitrace_recorder_stop();
  }
  const struct timespec deadline = {time(NULL) + 30, 0};
  assert_int_equal(sem_timedwait(&heard_all, &deadline), 0);
  assert_string_equal(heard, "0101");
  assert_int_equal(OH_HiTrace_UnregisterTraceListener(0), -1);
  assert_int_equal(OH_HiTrace_UnregisterTraceListener(10), -2);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_dir, clean_up)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(every_marker_comes_back),
      TEST(a_reused_buffer_gives_each_name_its_text),
      TEST(long_text_is_cut_and_costs_no_other_field),
      TEST(a_full_file_keeps_the_first_and_counts_the_rest),
      TEST(times_agree_with_the_kernels_clock),
      TEST(short_lived_threads_share_chunks),
      TEST(a_listener_hears_each_change_and_can_remove_itself),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

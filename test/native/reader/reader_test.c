#include <fcntl.h>
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* cmocka needs the headers above. */
#include <cmocka.h>

#include "common/format.h"
#include "hitrace/hitrace.h"
#include "reader/base/map.h"
#include "reader/export/export.h"

enum { ROUNDS = 300, RING_KB = 256, MUTANTS = 1500 };

static char dir[] = "/tmp/hitrace-reader-XXXXXX";
static glob_t files;

static uint64_t next_random(uint64_t *seed) { return hitrace__mix(++*seed); }

static int record(void **state) {
  (void)state;
  assert_non_null(mkdtemp(dir));
  assert_int_equal(hitrace_recorder_start(dir, HITRACE_MODE_RING, RING_KB), 0);
  OH_HiTrace_StartAsyncTrace("never ends", 0);
  for (int i = 0; i < ROUNDS; i++) {
    OH_HiTrace_BeginChain("chain", HITRACE_FLAG_NO_BE_INFO);
    OH_HiTrace_StartAsyncTraceEx(HITRACE_LEVEL_INFO, "async", i, "lane", "a=1");
    const HiTraceId child = OH_HiTrace_CreateSpan();
    OH_HiTrace_SetId(&child);
    OH_HiTrace_StartTrace("sync");
    OH_HiTrace_CountTrace("count", i);
    OH_HiTrace_FinishTrace();
    OH_HiTrace_FinishAsyncTrace("async", i);
    OH_HiTrace_EndChain();
  }
  hitrace_recorder_stop();
  char pattern[sizeof dir + sizeof "/*"];
  (void)snprintf(pattern, sizeof pattern, "%s/*", dir);
  return glob(pattern, 0, NULL, &files);
}

static int clean_up(void **state) {
  (void)state;
  unlink(files.gl_pathv[0]);
  globfree(&files);
  return rmdir(dir);
}

static struct hitrace__reader *open_at(struct hitrace__output position) {
  const char *path = dir;
  const struct hitrace__read_options options = {
      .position = {position.data, position.size}};
  struct hitrace__reader *reader = hitrace__reader_open(&path, 1, &options);
  assert_non_null(reader);
  return reader;
}

static void resuming_gives_each_event_unseen_once(void **state) {
  (void)state;
  struct hitrace__output position = {0};
  size_t total = 0;
  for (size_t fresh = 1; fresh != 0; total += fresh) {
    struct hitrace__reader *reader = open_at(position);
    const struct hitrace__event *event = NULL;
    size_t seen = 0;
    for (fresh = 0; fresh < 97 && (event = hitrace__reader_next(reader));) {
      *(event->seen ? &seen : &fresh) += 1;
      if (event->type == HITRACE__READ_END) assert_non_null(event->slice);
    }
    assert_int_equal(seen, total);
    position.size = 0;
    hitrace__reader_save(reader, &position);
    hitrace__reader_close(reader);
  }
  assert_int_equal(total, 5 * ROUNDS + 2);
  free(position.data);
}

static void read_all(const struct hitrace__format *format) {
  struct hitrace__reader *reader = open_at((struct hitrace__output){0});
  struct hitrace__export job;
  assert_true(hitrace__export_start(&job, format, reader));
  const struct hitrace__event *event = NULL;
  long open_slices = 0;
  while ((event = hitrace__reader_next(reader)) != NULL) {
    format->event(job.state, event, &job.out);
    job.out.size = 0;
    if (event->slice == NULL) continue;
    open_slices += hitrace__closes_slice(event) ? -1 : 1;
    assert_true(event->slice->end_ns >= event->slice->begin.time_ns);
  }
  assert_int_equal(open_slices, 0);
  hitrace__export_free(&job);
  hitrace__reader_close(reader);
}

static void any_damage_leaves_slices_balanced(void **state) {
  (void)state;
  const struct hitrace__format *formats[] = {
      &hitrace__text_format, &hitrace__json_format, &hitrace__event_format};
  static unsigned char
      original[HITRACE__FILE_HEADER_SIZE + 5 * HITRACE__MIN_CHUNK_SIZE];
  const int fd = open(files.gl_pathv[0], O_RDWR | O_CLOEXEC);
  assert_int_equal(pread(fd, original, sizeof original, 0), sizeof original);
  uint64_t seed = 1;
  for (size_t mutant = 0; mutant < MUTANTS; mutant++) {
    for (size_t i = 0; i <= mutant % 8; i++) {
      /* Headers are small, so they get their own share. */
      const uint64_t bits = next_random(&seed);
      const uint64_t chunk = next_random(&seed) % 4 * HITRACE__MIN_CHUNK_SIZE;
      const uint64_t anywhere = next_random(&seed) % sizeof original;
      const uint64_t places[] = {
          anywhere % 128, HITRACE__FILE_HEADER_SIZE + chunk + anywhere % 64,
          anywhere, anywhere};
      assert_int_equal(pwrite(fd, &bits, 1, (off_t)places[bits >> 62]), 1);
    }
    read_all(formats[mutant % 3]);
    assert_int_equal(pwrite(fd, original, sizeof original, 0), sizeof original);
  }
  close(fd);
}

static void the_map_agrees_with_an_array(void **state) {
  (void)state;
  uint64_t model[500] = {0};
  struct hitrace__map map;
  hitrace__map_init(&map, sizeof model[0]);
  uint64_t seed = 2;
  for (uint64_t step = 1; step < 100000; step++) {
    const uint64_t key = next_random(&seed) % 500;
    const uint64_t *value = hitrace__map_get(&map, key, 1);
    assert_int_equal(value != NULL ? *value : 0, model[key]);
    model[key] = next_random(&seed) % 3 != 0 ? step : 0;
    if (model[key] != 0) {
      *(uint64_t *)hitrace__map_put(&map, key, 1) = step;
    } else {
      hitrace__map_remove(&map, key, 1);
    }
  }
  hitrace__map_free(&map);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(resuming_gives_each_event_unseen_once),
      cmocka_unit_test(any_damage_leaves_slices_balanced),
      cmocka_unit_test(the_map_agrees_with_an_array),
  };
  return cmocka_run_group_tests(tests, record, clean_up);
}

/* Refuses each request for memory or a thread in turn, alone and along with
 * every later one. */
#include <dlfcn.h>
#include <errno.h>
#include <hilog/log.h>
#include <hitrace/task.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "reader/export/export.h"
#include "support/stream.h"
#include "support/trial.h"

static struct {
  _Atomic int requests;
  int first_refused, last_refused;
  /* The recording ended by itself, which calls for a message. */
  bool has_stopped;
} * plan;

static bool must_refuse(void) {
  if (plan == NULL) return false;
  const int request = ++plan->requests;
  if (request < plan->first_refused || request > plan->last_refused) {
    return false;
  }
  errno = ENOMEM;
  return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* Hidden, so that they stand in for this program's calls alone, and not for
 * those of the C library or a sanitizer. */
#define STAND_IN(type, name, parameters, arguments, refusal)        \
  __asm__(".hidden " #name);                                        \
  type name parameters {                                            \
    if (must_refuse()) return refusal;                              \
    return ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))arguments; \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
STAND_IN(void *, malloc, (size_t size), (size), NULL)
STAND_IN(void *, calloc, (size_t count, size_t size), (count, size), NULL)
STAND_IN(void *, realloc, (void *old, size_t size), (old, size), NULL)
STAND_IN(void *, mmap,
         (void *at, size_t size, int access, int flags, int fd, off_t offset),
         (at, size, access, flags, fd, offset), MAP_FAILED)
STAND_IN(int, pthread_create,
         (pthread_t * thread, const pthread_attr_t *options,
          void *(*run)(void *), void *argument),
         (thread, options, run, argument), EAGAIN)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void work(void *stream) {
  errno = EDOM;
  write_events(stream, 800);
  REQUIRE(errno == EDOM);
}

static void *work_on_thread(void *stream) {
  work(stream);
  return NULL;
}

static void ignore(bool is_on) { (void)is_on; }

/* So that the core asks for its growing thread too. */
static void fill_until_busy(void) {
  char args[1024] = "";
  memset(args, 'a', sizeof args - 1);
  for (int count = 0; count < 1100; count++) {
    OH_HiTrace_StartTraceEx(HITRACE_LEVEL_COMMERCIAL, "fill", args);
    OH_HiTrace_FinishTrace();
  }
}

static void trace(void) {
  struct stream stream = {0};
  setenv("HITRACE_LOG", "off", 1);
  OH_HiTrace_RegisterTraceListener(ignore);
  const int error =
      hitrace_recorder_start(scratch("trace").text, HITRACE_MODE_RING, 2048);
  REQUIRE(error == 0 || error == -ENOMEM);
  work(&stream);
  void *task = hitrace_task_wrap("task", work, &stream);
  if (task == NULL) work(&stream);
  hitrace_task_run(task);
  pthread_t thread;
  if (hitrace_pthread_create(&thread, NULL, work_on_thread, &stream) == 0) {
    pthread_join(thread, NULL);
  } else {
    work(&stream);
  }
  OH_LOG_Print(LOG_APP, LOG_INFO, 1, "tag", "%{public}5000d", 1);
  fill_until_busy();
  plan->has_stopped = error == 0 && !OH_HiTrace_IsTraceEnabled();
  const int copied = hitrace_recorder_snapshot(scratch("copy").text);
  REQUIRE(copied == 0 || copied == -ENOMEM || copied == -ENODATA);
  hitrace_recorder_stop();
  REQUIRE(stream.completed == 2400);
}

static void try_tracing(void) {
  const struct ending ending = run_apart(trace);
  const char *line_end = strchr(ending.messages, '\n');
  if (ending.status != 0 ||
      (line_end != NULL ? line_end[1] != '\0' : plan->has_stopped)) {
    fail_msg("request %d: %s", plan->first_refused, ending.messages);
  }
  remove_tree(scratch("trace").text);
  remove_tree(scratch("copy").text);
}

static void record(void) {
  struct stream streams[] = {{.index = 0}, {.index = 1}};
  REQUIRE(hitrace_recorder_start(scratch("trace").text, HITRACE_MODE_FULL,
                                 256) == 0);
  write_events(&streams[0], 403);
  write_events_on_thread(&streams[1], 403);
}

/* The result must be whole, or say that it is not. */
static void try_exporting(void) {
  static size_t whole_size;
  const struct path dir = scratch("trace");
  struct hitrace__reader *reader = hitrace__reader_open(
      (const char *[]){dir.text}, 1, &(struct hitrace__read_options){0});
  if (reader == NULL) {
    assert_int_equal(errno, ENOMEM);
    return;
  }
  struct hitrace__export job;
  const bool started =
      hitrace__export_start(&job, &hitrace__json_format, reader);
  while (started && !job.done && !job.out.failed) {
    hitrace__export_step(&job, reader);
  }
  if (whole_size == 0) whole_size = job.out.size;
  if (started && !job.out.failed && !hitrace__reader_overview(reader).failed) {
    assert_int_equal(job.out.size, whole_size);
  }
  hitrace__export_free(&job);
  hitrace__reader_close(reader);
}

static void refuse_each(const char *title, void (*attempt)(void)) {
  plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE,
              MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  attempt();
  const int count = plan->requests;
  assert_true(count >= 10);
  const int step = rounds(1 + count / 60, 1);
  for (int request = 1; request <= count; request += step) {
    for (int is_lasting = 0; is_lasting <= 1; is_lasting++) {
      plan->requests = 0;
      plan->first_refused = request;
      plan->last_refused = is_lasting ? INT_MAX : request;
      attempt();
    }
  }
  plan = NULL;
  report(title, "%d requests refused in turn, once and for good",
         (count + step - 1) / step);
}

static void a_traced_program_goes_on(void **state) {
  (void)state;
  refuse_each("No memory, tracing", try_tracing);
}

static void an_export_is_whole_or_fails(void **state) {
  (void)state;
  assert_goes_on(record, NULL);
  refuse_each("No memory, reading", try_exporting);
}

int main(void) {
  const struct CMUnitTest tests[] = {TRIAL(a_traced_program_goes_on),
                                     TRIAL(an_export_is_whole_or_fails)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "support/trial.h"

#include <ftw.h>
#include <hitrace/hitrace.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/format.h"
#include "core/capture/control.h"
#include "core/js/binding.h"

enum { HANG_SECONDS = 200 };

static char top[64];

/* The child of a fork starts the thread that watches the control file. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((visibility("default"))) const char *__tsan_default_options(
    void) {
  return "die_after_fork=0:atexit_sleep_ms=0";
}

void give_up(const char *file, int line, const char *condition) {
  (void)fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
  _exit(1);
}

struct path scratch(const char *name) {
  struct path path;
  (void)snprintf(path.text, sizeof path.text, "%s/%s", top, name);
  return path;
}

int make_scratch(void **state) {
  (void)state;
  (void)snprintf(top, sizeof top, "/tmp/hitrace-faults-XXXXXX");
  return mkdtemp(top) == NULL ||
         setenv("HITRACE_CONTROL", scratch("control").text, 1) != 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind,
                        struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

int remove_tree(const char *path) {
  return nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int remove_scratch(void **state) {
  (void)state;
  return remove_tree(top);
}

int rounds(int brief, int long_run) {
  return getenv("FAULT_TABLE") != NULL ? long_run : brief;
}

uint32_t random_below(uint32_t limit) {
  static _Atomic uint64_t thread_count;
  static _Thread_local uint64_t state;
  if (state == 0) {
    const char *seed = getenv("FAULT_SEED");
    state = hitrace__mix((seed != NULL ? strtoull(seed, NULL, 10) : 1) << 32 |
                         ++thread_count);
  }
  return (uint32_t)(hitrace__mix(++state) % limit);
}

void nap_up_to(uint32_t microseconds) { usleep(random_below(microseconds)); }

void report(const char *run, const char *format, ...) {
  const char *path = getenv("FAULT_TABLE");
  FILE *table = path != NULL ? fopen(path, "a") : stdout;
  REQUIRE(table != NULL);
  va_list arguments;
  va_start(arguments, format);
  (void)fprintf(table, "%s\t", run);
  (void)vfprintf(table, format, arguments);
  (void)fputc('\n', table);
  va_end(arguments);
  (void)(path != NULL ? fclose(table) : fflush(table));
}

static void leave_cmocka(void) {
  const int caught[] = {SIGFPE, SIGILL, SIGSEGV, SIGBUS, SIGSYS};
  for (size_t index = 0; index < sizeof caught / sizeof *caught; index++) {
    (void)signal(caught[index], SIG_DFL);
  }
}

struct ending run_apart(void (*program)(void)) {
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  (void)fflush(NULL);
  const pid_t child = fork();
  assert_true(child >= 0);
  if (child == 0) {
    leave_cmocka();
    dup2(ends[1], STDERR_FILENO);
    close(ends[0]);
    close(ends[1]);
    alarm(HANG_SECONDS);
    program();
    exit(0);
  }
  close(ends[1]);
  struct ending ending = {0};
  size_t size = 0;
  for (ssize_t got = 1; got > 0; size += got > 0 ? (size_t)got : 0) {
    got = read(ends[0], ending.messages + size,
               sizeof ending.messages - 1 - size);
  }
  close(ends[0]);
  assert_int_equal(waitpid(child, &ending.status, 0), child);
  return ending;
}

void assert_goes_on(void (*program)(void), const char *message) {
  const struct ending ending = run_apart(program);
  const char *line_end = strchr(ending.messages, '\n');
  const bool is_expected = message == NULL
                               ? ending.messages[0] == '\0'
                               : line_end != NULL && line_end[1] == '\0' &&
                                     strstr(ending.messages, message) != NULL;
  if (ending.status == 0 && is_expected) return;
  (void)fputs(ending.messages, stderr);
  fail_msg("wait status %#x; expected message: %s", (unsigned)ending.status,
           message != NULL ? message : "none");
}

void require_success(pid_t child) {
  int status = -1;
  REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
  REQUIRE(status == 0);
}

struct path capture_dir(uint64_t capture_id) {
  struct path path;
  hitrace__control_capture_dir(scratch("control").text, capture_id, path.text);
  return path;
}

void set_capture(uint64_t capture_id) {
  const struct hitrace__control_binding *binding =
      hitrace__addon_binding("control", HITRACE__BINDING_VERSION);
  struct path dir;
  struct hitrace__control control;
  REQUIRE(binding->prepare(scratch("control").text, dir.text) == 0);
  REQUIRE(binding->read(dir.text, &control) == 0);
  if (capture_id != 0) REQUIRE(mkdir(capture_dir(capture_id).text, 0700) == 0);
  control.capture_id = capture_id;
  control.mode = HITRACE_MODE_RING;
  control.size_kb = 64;
  REQUIRE(binding->write(dir.text, &control) >= 0);
}

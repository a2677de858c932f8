/* What the fault runs share: a scratch directory, a process to try things in,
 * and the length and seed of the run. */
#ifndef HITRACE_TEST_TRIAL_H
#define HITRACE_TEST_TRIAL_H

#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include <cmocka.h>

/* cmocka's assertions work only on the thread that runs the test. */
#define REQUIRE(condition) \
  ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))
_Noreturn void give_up(const char *file, int line, const char *condition);

/* A test with a scratch directory, in which HITRACE_CONTROL lies too. */
#define TRIAL(test) \
  cmocka_unit_test_setup_teardown(test, make_scratch, remove_scratch)
int make_scratch(void **state);
int remove_scratch(void **state);

struct path {
  char text[PATH_MAX];
};
struct path scratch(const char *name);
int remove_tree(const char *path);

/* `brief`, unless test/faults/run.js asks for the long run. */
int rounds(int brief, int long_run);
/* A number below `limit`. Each thread's series follows from FAULT_SEED. */
uint32_t random_below(uint32_t limit);
void nap_up_to(uint32_t microseconds);
/* Adds a row to the table of test/faults/run.js. */
__attribute__((format(printf, 2, 3))) void report(const char *run,
                                                  const char *format, ...);

struct ending {
  int status; /* from waitpid() */
  char messages[16 * 1024];
};

/* Runs `program` in a child, so that each starts with an unused core. */
struct ending run_apart(void (*program)(void));
/* Asserts that it exits with 0, and writes to stderr either nothing (for NULL)
 * or one line that contains `message`. */
void assert_goes_on(void (*program)(void), const char *message);
/* Waits for a child, which must exit with 0. */
void require_success(pid_t child);

/* Does what `hitrace --trace_begin` does, or for 0 `--trace_finish`. */
void set_capture(uint64_t capture_id);
struct path capture_dir(uint64_t capture_id);

#endif

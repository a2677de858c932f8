/* Takes away descriptors, disk, address space and directories, and damages the
 * control file. The program must go on, with one message at most. */
#include <errno.h>
#include <fcntl.h>
#include <hitrace/hitrace.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "support/stream.h"
#include "support/trial.h"

/* Longer than the wait between two looks at the control file. */
enum { WHILE_MS = 700, MANY = 20000 };

static struct stream stream;

static rlim_t set_limit(int resource, rlim_t value) {
  struct rlimit limit;
  REQUIRE(getrlimit(resource, &limit) == 0);
  const rlim_t former = limit.rlim_cur;
  limit.rlim_cur = value;
  REQUIRE(setrlimit(resource, &limit) == 0);
  return former;
}

static void start(hitrace_mode mode, size_t size_kb) {
  REQUIRE(hitrace_recorder_start(scratch("trace").text, mode, size_kb) == 0);
  write_events(&stream, 8);
}

static void write_keeping_errno(uint64_t count) {
  errno = EDOM;
  write_events(&stream, count);
  REQUIRE(errno == EDOM);
}

static void await_enabled(bool wanted) {
  for (int waited_ms = 0; OH_HiTrace_IsTraceEnabled() != wanted; waited_ms++) {
    REQUIRE(waited_ms < 20000);
    usleep(1000);
  }
}

static void require_idle_for_a_while(void) {
  const clock_t before = clock();
  usleep(WHILE_MS * 1000);
  REQUIRE(clock() - before < CLOCKS_PER_SEC / 20);
}

static void record_without_descriptors(void) {
  const rlim_t usual = set_limit(RLIMIT_NOFILE, 0);
  REQUIRE(hitrace_recorder_start(scratch("trace").text, HITRACE_MODE_FULL, 0) ==
          -EMFILE);
  set_limit(RLIMIT_NOFILE, usual);
  start(HITRACE_MODE_FULL, 0);
  set_limit(RLIMIT_NOFILE, 0);
  write_keeping_errno(MANY);
  REQUIRE(hitrace_recorder_snapshot(scratch("copy").text) == -EMFILE);
  set_limit(RLIMIT_NOFILE, usual);
  REQUIRE(check_recording(scratch("trace").text).events == stream.completed);
}

static void fork_without_descriptors(void) {
  setenv("HITRACE_CONTROL", "off", 1);
  start(HITRACE_MODE_FULL, 0);
  const rlim_t usual = set_limit(RLIMIT_NOFILE, 0);
  const pid_t child = fork();
  if (child == 0) {
    write_keeping_errno(MANY);
    _exit(OH_HiTrace_IsTraceEnabled());
  }
  /* The leak check at exit opens files. */
  set_limit(RLIMIT_NOFILE, usual);
  require_success(child);
}

static void capture_without_descriptors(void) {
  set_capture(1);
  write_events(&stream, 8);
  const rlim_t usual = set_limit(RLIMIT_NOFILE, 0);
  require_idle_for_a_while();
  write_keeping_errno(80);
  set_limit(RLIMIT_NOFILE, usual);
  REQUIRE(check_recording(capture_dir(1).text).events == stream.completed);
  set_capture(0);
  await_enabled(false);
}

static void begin_capture_without_descriptors(void) {
  int go[2];
  char byte = 0;
  REQUIRE(pipe(go) == 0);
  const pid_t command = fork();
  if (command == 0) {
    REQUIRE(read(go[0], &byte, 1) == 1);
    set_capture(1);
    _exit(0);
  }
  await_enabled(false);
  const rlim_t usual = set_limit(RLIMIT_NOFILE, 0);
  REQUIRE(write(go[1], &byte, 1) == 1);
  require_success(command);
  require_idle_for_a_while();
  set_limit(RLIMIT_NOFILE, usual);
  await_enabled(true);
}

/* As a daemon does, which then gets the same numbers for files of its own. */
static void close_every_descriptor(void) {
  enum { LAST_FD = 40 };
  start(HITRACE_MODE_FULL, 0);
  const int own = open(scratch("own").text, O_RDWR | O_CREAT, 0600);
  for (int fd = STDERR_FILENO + 1; fd <= LAST_FD; fd++) dup2(own, fd);
  write_keeping_errno(MANY);
  for (int fd = STDERR_FILENO + 1; fd <= LAST_FD; fd++) {
    struct stat status;
    REQUIRE(fstat(fd, &status) == 0 && status.st_size == 0);
  }
  REQUIRE(check_recording(scratch("trace").text).events == stream.completed);
}

static void remove_ring(void) {
  start(HITRACE_MODE_RING, 64);
  write_events(&stream, MANY);
  remove_tree(scratch("trace").text);
  write_keeping_errno(MANY);
  REQUIRE(!OH_HiTrace_IsTraceEnabled());
}

static void remove_control_directory(void) {
  set_capture(1);
  await_enabled(true);
  REQUIRE(rename(scratch("control").text, scratch("gone").text) == 0);
  remove_tree(scratch("gone").text);
  await_enabled(false);
  set_capture(2);
  await_enabled(true);
}

static void spoil_and_mend_control_directory(void) {
  set_capture(1);
  await_enabled(true);
  chmod(scratch("control").text, 0755);
  await_enabled(false);
  chmod(scratch("control").text, 0700);
  await_enabled(true);
}

static void snapshot_without_room(void) {
  start(HITRACE_MODE_RING, 256);
  write_events(&stream, MANY);
  const rlim_t usual = set_limit(RLIMIT_FSIZE, 100000);
  REQUIRE(hitrace_recorder_snapshot(scratch("copy").text) == -EFBIG);
  set_limit(RLIMIT_FSIZE, usual);
  REQUIRE(rmdir(scratch("copy").text) == 0);
  REQUIRE(hitrace_recorder_snapshot(scratch("copy").text) == 0);
  REQUIRE(check_recording(scratch("copy").text).end[0] == stream.completed);
}

static void watch_without_room(void) {
  set_limit(RLIMIT_FSIZE, 0);
  write_keeping_errno(8);
  REQUIRE(!OH_HiTrace_IsTraceEnabled());
}

static void await_growth(void) {
  for (int waited_ms = 0; !was_grown_ahead(scratch("trace").text);
       waited_ms++) {
    REQUIRE(waited_ms < 20000);
    usleep(1000);
  }
}

static void start_busy(void) {
  start(HITRACE_MODE_FULL, 0);
  write_events(&stream, BUSY_EVENTS);
  await_growth();
}

static void write_until_stopped(void) {
  for (int round = 0; OH_HiTrace_IsTraceEnabled(); round++) {
    REQUIRE(round < 1000);
    write_keeping_errno(1000);
  }
}

/* The growing thread meets the limit first, and must leave the rest usable. */
static void grow_without_room(void) {
  enum { ROOM = 2 * 1024 * 1024 + 200 * 1024 };
  set_limit(RLIMIT_FSIZE, ROOM);
  start_busy();
  write_until_stopped();
  const struct tally tally = check_recording(scratch("trace").text);
  REQUIRE(tally.gaps == 0 && tally.events == tally.end[0]);
  REQUIRE(stream.completed - tally.events <= 1000);
  REQUIRE(!was_grown_ahead(scratch("trace").text));
}

static void remove_growing_file(void) {
  start_busy();
  remove_tree(scratch("trace").text);
  write_until_stopped();
}

/* The thread stays behind in the parent, so the child needs its own. */
static void fork_while_growing(void) {
  start_busy();
  REQUIRE(rename(scratch("trace").text, scratch("parent").text) == 0);
  const pid_t child = fork();
  if (child == 0) {
    write_keeping_errno(BUSY_EVENTS);
    await_growth();
    _exit(check_recording(scratch("trace").text).events != BUSY_EVENTS);
  }
  require_success(child);
  write_keeping_errno(BUSY_EVENTS);
  REQUIRE(check_recording(scratch("parent").text).events == stream.completed);
}

/* As _Fork() does, this skips the handlers of pthread_atfork(). */
static void exit_from_a_bare_clone(void) {
  /* Sanitizers do not follow it either, so there must be no other thread. */
  setenv("HITRACE_CONTROL", "off", 1);
  start(HITRACE_MODE_FULL, 0);
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  const pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
  char byte = 0;
  if (child == 0) exit(read(ends[0], &byte, 1) != 1);
  write_keeping_errno(MANY);
  REQUIRE(write(ends[1], &byte, 1) == 1);
  require_success(child);
  write_keeping_errno(MANY);
  REQUIRE(check_recording(scratch("trace").text).events == stream.completed);
}

/* A sanitizer takes terabytes of address space, so no limit is small beside it.
 */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define CAN_LIMIT_ADDRESS_SPACE

/* Leaves room for small needs, but not for mapping a file of 1 GiB. */
static void limit_address_space(void) {
  char pages[32] = "";
  const int fd = open("/proc/self/statm", O_RDONLY);
  REQUIRE(read(fd, pages, sizeof pages - 1) > 0);
  close(fd);
  set_limit(RLIMIT_AS,
            strtoull(pages, NULL, 10) * (rlim_t)getpagesize() + (256 << 20));
}

static void fork_with_little_address_space(void) {
  setenv("HITRACE_CONTROL", "off", 1);
  start(HITRACE_MODE_FULL, 0);
  limit_address_space();
  const pid_t child = fork();
  if (child == 0) {
    write_keeping_errno(MANY);
    _exit(!OH_HiTrace_IsTraceEnabled());
  }
  require_success(child);
}
#endif

/* The warning must come out later, as neither thread waits for it. */
static void warn_into_a_full_pipe(void) {
  int ends[2];
  char text[PIPE_BUF] = "";
  REQUIRE(pipe2(ends, O_NONBLOCK) == 0);
  while (write(ends[1], text, sizeof text) > 0) continue;
  const int usual = dup(STDERR_FILENO);
  REQUIRE(fcntl(ends[1], F_SETFL, 0) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
  remove_ring();
  write_events_on_thread(&stream, 8);
  dup2(usual, STDERR_FILENO);
}

static void damage_control_file(const char *content) {
  set_capture(1);
  await_enabled(true);
  const int fd = open(scratch("control/control").text, O_WRONLY | O_TRUNC);
  REQUIRE(write(fd, content, strlen(content)) >= 0 && close(fd) == 0);
  await_enabled(false);
  write_keeping_errno(80);
}

static void empty_control_file(void) { damage_control_file(""); }

static void spoil_control_file(void) {
  damage_control_file(
      "Not a control file, and a good deal longer than a real one is.");
}

struct fault {
  void (*program)(void);
  const char *message;
};

static void goes_on(void **state) {
  const struct fault *fault = *state;
  assert_goes_on(fault->program, fault->message);
}

#define FAULT(program, message)                                        \
  {                                                                    \
#program, goes_on, make_scratch, remove_scratch, &(struct fault) { \
      program, message                                                 \
    }                                                                  \
  }

int main(void) {
  const struct CMUnitTest tests[] = {
      FAULT(record_without_descriptors, NULL),
      FAULT(fork_without_descriptors, "Too many open files"),
      FAULT(capture_without_descriptors, NULL),
      FAULT(begin_capture_without_descriptors, NULL),
      FAULT(close_every_descriptor, NULL),
      FAULT(remove_ring, "was removed"),
      FAULT(warn_into_a_full_pipe, "was removed"),
      FAULT(remove_control_directory, NULL),
      FAULT(spoil_and_mend_control_directory, "mode 700"),
      FAULT(snapshot_without_room, NULL),
      FAULT(watch_without_room, "File too large"),
      FAULT(grow_without_room, "File too large"),
      FAULT(remove_growing_file, "was removed"),
      FAULT(fork_while_growing, NULL),
      FAULT(exit_from_a_bare_clone, NULL),
#ifdef CAN_LIMIT_ADDRESS_SPACE
      FAULT(fork_with_little_address_space, "ulimit -v"),
#endif
      FAULT(empty_control_file, "damaged"),
      FAULT(spoil_control_file, "damaged"),
  };
  const int failed = cmocka_run_group_tests(tests, NULL, NULL);
  if (failed == 0) {
    report("Shortages and damage",
           "%zu cases went on, with one message at most",
           sizeof tests / sizeof *tests);
  }
  return failed;
}

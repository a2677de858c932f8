#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "common/format.h"
#include "common/time_namespace.h"
#include "core/os/os.h"

/* Older C libraries lack these names. */
enum { POPULATE_WRITE = 23, RANDOM_NONBLOCK = 1 };
enum { CLOSE_RANGE_CALL = 436, CLOSE_RANGE_OF_OWN_TABLE = 2 };
enum { WAIT_ON_FUTEX = 0, WAKE_FUTEX = 1 };

static int64_t clock_ns(clockid_t clock) {
  struct timespec now = {0, 0};
  clock_gettime(clock, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static _Atomic int64_t boot_clock_lead_ns;

void hitrace__os_find_time_namespace(void) {
  int64_t lead_ns = 0;
  if (hitrace__boot_clock_lead(&lead_ns)) boot_clock_lead_ns = lead_ns;
}

uint64_t hitrace__os_boot_ns(void) {
  return (uint64_t)(clock_ns(CLOCK_BOOTTIME) - boot_clock_lead_ns);
}

int64_t hitrace__os_wall_offset_ns(void) {
  /* Being preempted between the reads would skew the result. */
  for (int tries = 1;; tries++) {
    const int64_t before = (int64_t)hitrace__os_boot_ns();
    const int64_t wall = clock_ns(CLOCK_REALTIME);
    const int64_t took = (int64_t)hitrace__os_boot_ns() - before;
    if (took < 5000 || tries == 3) return wall - before - took / 2;
  }
}

static void read_first_line(const char *path, char *out, size_t size) {
  ssize_t length = 0;
  const int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd >= 0) {
    length = read(fd, out, size - 1);
    close(fd);
  }
  out[length > 0 ? length : 0] = '\0';
  out[strcspn(out, "\n")] = '\0';
}

bool hitrace__os_trusts_counter(void) {
  char source[32];
  read_first_line(
      "/sys/devices/system/clocksource/clocksource0/current_clocksource",
      source, sizeof source);
  return strcmp(source, "tsc") == 0 || strcmp(source, "arch_sys_counter") == 0;
}

void hitrace__os_boot_id(char *out, size_t size) {
  read_first_line("/proc/sys/kernel/random/boot_id", out, size);
}

uint64_t hitrace__os_random(void) {
  const int saved_errno = errno;
  uint64_t bits = 0;
  if (syscall(SYS_getrandom, &bits, sizeof bits, RANDOM_NONBLOCK) !=
      sizeof bits) {
    /* The kernel gives each program random bytes, but a fork shares them. */
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const void *given = (const void *)getauxval(AT_RANDOM);
    if (given != NULL) memcpy(&bits, given, sizeof bits);
    bits = hitrace__mix(hitrace__mix(bits + hitrace__os_thread_id()) +
                        (uint64_t)clock_ns(CLOCK_REALTIME));
  }
  errno = saved_errno;
  return bits;
}

uint32_t hitrace__os_thread_id(void) { return (uint32_t)syscall(SYS_gettid); }

bool hitrace__os_is_main_thread(void) {
  return hitrace__os_thread_id() == (uint32_t)getpid();
}

void hitrace__os_thread_name(char out[HITRACE__THREAD_NAME_SIZE]) {
  memset(out, 0, HITRACE__THREAD_NAME_SIZE);
  prctl(PR_GET_NAME, out);
}

const char *hitrace__os_process_name(void) {
  /* The short name points into argv[0], which a process title overwrites. */
  const char *slash = strrchr(program_invocation_name, '/');
  return slash != NULL ? slash + 1 : program_invocation_name;
}

const char *hitrace__os_setting(const char *name) {
  const char *value = getauxval(AT_SECURE) ? NULL : getenv(name);
  return value != NULL && value[0] != '\0' ? value : NULL;
}

int hitrace__os_start_thread(void *(*run)(void *), const char *name) {
  sigset_t all;
  sigset_t former;
  pthread_t thread;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &former);
  const int error = pthread_create(&thread, NULL, run, NULL);
  pthread_sigmask(SIG_SETMASK, &former, NULL);
  if (error != 0) return -error;
  pthread_setname_np(thread, name);
  pthread_detach(thread);
  return 0;
}

void hitrace__os_never_preempt(void) {
  pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
}

int hitrace__os_open(const char *path, int flags) {
  const int fd = open(path, flags | O_CLOEXEC, 0600);
  if (fd < 0 || fd > STDERR_FILENO) return fd < 0 ? -errno : fd;
  const int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  const int error = -errno;
  close(fd);
  return moved < 0 ? error : moved;
}

void hitrace__os_keep_only(int fd) {
  hitrace__os_stay_silent();
  if (syscall(CLOSE_RANGE_CALL, fd + 1, ~0U, CLOSE_RANGE_OF_OWN_TABLE) == 0) {
    syscall(CLOSE_RANGE_CALL, 0, fd - 1, 0);
  }
}

int hitrace__os_wait(const void *word, uint32_t expected, int timeout_ms) {
  const struct timespec timeout = {timeout_ms / 1000,
                                   timeout_ms % 1000 * 1000000L};
  return syscall(SYS_futex, word, WAIT_ON_FUTEX, expected, &timeout) == 0 ||
                 errno == EAGAIN || errno == EINTR
             ? 0
             : -errno;
}

int hitrace__os_wake(const void *word) {
  const long woken = syscall(SYS_futex, word, WAKE_FUTEX, INT_MAX);
  return woken > 0 ? (int)woken : 0;
}

static int write_all(int fd, const char *bytes, size_t size) {
  while (size > 0) {
    const ssize_t written = write(fd, bytes, size);
    if (written >= 0) {
      bytes += written;
      size -= (size_t)written;
    } else if (errno == EAGAIN) {
      struct pollfd room = {.fd = fd, .events = POLLOUT};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return -errno;
    }
  }
  return 0;
}

static void discard_signal(int number) {
  const struct timespec at_once = {0, 0};
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  sigtimedwait(&only, NULL, &at_once);
}

int hitrace__os_write(int fd, const void *bytes, size_t size) {
  const int saved_errno = errno;
  sigset_t fatal;
  sigset_t former;
  sigset_t pending;
  sigemptyset(&fatal);
  sigaddset(&fatal, SIGPIPE);
  sigaddset(&fatal, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &fatal, &former);
  /* One that the program blocked and has yet to take is the program's. */
  sigemptyset(&pending);
  if (sigismember(&former, SIGPIPE) || sigismember(&former, SIGXFSZ)) {
    sigpending(&pending);
  }

  const int error = write_all(fd, bytes, size);
  if (error == -EPIPE || error == -EFBIG) {
    const int raised = error == -EPIPE ? SIGPIPE : SIGXFSZ;
    if (!sigismember(&pending, raised)) discard_signal(raised);
  }
  pthread_sigmask(SIG_SETMASK, &former, NULL);
  errno = saved_errno;
  return error;
}

static int advise(void *start, size_t size, int advice) {
  const size_t misaligned = (uintptr_t)start % (size_t)getpagesize();
  const int failed =
      madvise((char *)start - misaligned, size + misaligned, advice);
  return failed ? -errno : 0;
}

int hitrace__os_prefault(void *start, size_t size) {
  return advise(start, size, POPULATE_WRITE) == -EFAULT ? -ENOSPC : 0;
}

void hitrace__os_evict(void *start, size_t size) {
  advise(start, size, MADV_DONTNEED);
}

int hitrace__os_blank(void *start, size_t size) {
  /* ThreadSanitizer would take the C library's mmap for a racing write. */
  const long mapped =
      syscall(SYS_mmap, start, size, PROT_READ | PROT_WRITE,
              MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
  return mapped == -1 ? -errno : 0;
}

#include "core/os/thread_times.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

clockid_t hitrace__os_cpu_clock(void) {
  clockid_t clock = CLOCK_THREAD_CPUTIME_ID;
  pthread_getcpuclockid(pthread_self(), &clock);
  return clock;
}

uint64_t hitrace__os_cpu_ns(clockid_t clock) {
  struct timespec time = {0};
  clock_gettime(clock, &time);
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t hitrace__os_queued_ns(uint32_t tid) {
  char text[80];
  snprintf(text, sizeof text, "/proc/self/task/%u/schedstat", tid);
  const int fd = open(text, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return 0;
  const ssize_t size = read(fd, text, sizeof text - 1);
  close(fd);
  text[size > 0 ? size : 0] = '\0';
  const char *second = strchr(text, ' ');
  return second != NULL ? strtoull(second, NULL, 10) : 0;
}

void hitrace__os_sleep(uint64_t ns) {
  const struct timespec time = {(time_t)(ns / 1000000000),
                                (long)(ns % 1000000000)};
  nanosleep(&time, NULL);
}

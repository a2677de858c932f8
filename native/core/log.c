#include "core/log.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "core/os.h"
#include "core/thread.h"

void hitrace__log_chain(enum hitrace__log_level level, const char *format,
                        ...) {
  const HiTraceId id = hitrace__current(hitrace__self())->id;
  struct timespec now;
  struct tm local;
  clock_gettime(CLOCK_REALTIME, &now);
  localtime_r(&now.tv_sec, &local);

  char line[PIPE_BUF];
  size_t size = strftime(line, sizeof line, "%m-%d %H:%M:%S", &local);
  size +=
      (size_t)sprintf(line + size, ".%03ld  %5d-%-5u  %-31s  %-31.31s  %c  ",
                      now.tv_nsec / 1000000, getpid(), hitrace__os_thread_id(),
                      "C02D03/HiTraceC", hitrace__os_process_name(),
                      level == HITRACE__LOG_INFO ? 'I' : 'W');
  if (id.valid && !(id.flags & HITRACE_FLAG_DISABLE_LOG)) {
    size += (size_t)sprintf(
        line + size,
        id.flags & HITRACE_FLAG_DONOT_CREATE_SPAN ? "[%015" PRIx64 "]"
                                                  : "[%015" PRIx64 " %x %x]",
        (uint64_t)id.chainId, (unsigned)id.spanId, (unsigned)id.parentSpanId);
  }
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(line + size, sizeof line - size, format, arguments);
  va_end(arguments);
  for (; line[size] != '\0'; size++) {
    if ((unsigned char)line[size] < ' ') line[size] = ' ';
  }
  line[size++] = '\n';
  hitrace__os_write(STDERR_FILENO, line, size);
}

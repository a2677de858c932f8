#include "cli/messages.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/times.h>
#include <unistd.h>

#include "reader/base/escape.h"

#define ERASE_LINE "\r\x1b[K"

enum { QUIET_MS = 500, REDRAW_MS = 100 };

static struct {
  int64_t next_ms; /* 0 before the first step */
  bool is_shown;
} progress;

int hitrace__write_all(int fd, const char *bytes, size_t size) {
  while (size != 0) {
    const ssize_t written = write(fd, bytes, size);
    if (written >= 0) {
      bytes += written;
      size -= (size_t)written;
    } else if (errno == EAGAIN) {
      (void)poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

void hitrace__write_message(const char *text) {
  (void)hitrace__write_all(STDERR_FILENO, text, strlen(text));
}

void hitrace__say_list(const char *format, va_list arguments) {
  char *message = NULL;
  if (vasprintf(&message, format, arguments) < 0) message = NULL;
  struct hitrace__output line = {.failed = message == NULL};
  hitrace__put(&line, "hitrace: ");
  if (message != NULL) hitrace__put_line(&line, hitrace__text_of(message));
  hitrace__put_bytes(&line, "\n", sizeof "\n");
  hitrace__clear_progress();
  hitrace__write_message(line.failed ? "hitrace: out of memory\n" : line.data);
  free(message);
  free(line.data);
}

void hitrace__say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  hitrace__say_list(format, arguments);
  va_end(arguments);
}

int hitrace__fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  hitrace__say_list(format, arguments);
  va_end(arguments);
  return EXIT_FAILURE;
}

int hitrace__no_memory(void) { return hitrace__fail("out of memory"); }

struct hitrace__words hitrace__cause_of(int error) {
  struct hitrace__words cause;
  (void)snprintf(cause.text, sizeof cause.text, "%s", strerror(error));
  cause.text[0] = (char)tolower((unsigned char)cause.text[0]);
  return cause;
}

void hitrace__show_progress(const char *label,
                            const struct hitrace__reader *reader) {
  struct tms unused;
  const int64_t now_ms = (int64_t)times(&unused) * 1000 / sysconf(_SC_CLK_TCK);
  if (progress.next_ms == 0) progress.next_ms = now_ms + QUIET_MS;
  if (now_ms < progress.next_ms) return;
  progress.next_ms = now_ms + REDRAW_MS;
  const char *term = getenv("TERM");
  if (!isatty(STDERR_FILENO) || (term != NULL && strcmp(term, "dumb") == 0)) {
    return;
  }
  const struct hitrace__overview overview = hitrace__reader_overview(reader);
  const uint64_t percent =
      overview.events_read < overview.events_total
          ? 100 * overview.events_read / overview.events_total
          : 100;
  (void)dprintf(STDERR_FILENO, ERASE_LINE "%s %d%%", label, (int)percent);
  progress.is_shown = true;
}

void hitrace__clear_progress(void) {
  if (progress.is_shown) hitrace__write_message(ERASE_LINE);
  progress.is_shown = false;
}

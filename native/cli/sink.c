#include "cli/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/messages.h"

enum { PIPE_WIDTH = 140, MIN_WIDTH = 40, MAX_WIDTH = 2000 };

static void do_nothing(int signal) { (void)signal; }

void hitrace__survive_failed_writes(void) {
  /* Unlike SIG_IGN, a handler does not pass through exec. */
  const struct sigaction action = {.sa_handler = do_nothing};
  (void)sigaction(SIGPIPE, &action, NULL);
  (void)sigaction(SIGXFSZ, &action, NULL);
}

bool hitrace__is_recording_name(const char *name) {
  const char *extension = strrchr(name, '.');
  return extension != NULL && strcmp(extension, ".hitrace") == 0;
}

static void give_up(struct hitrace__sink *sink, int error) {
  sink->is_closed = true;
  if (error == EPIPE || error == ECONNRESET) return;
  sink->status = hitrace__fail("cannot write %s: %s",
                               sink->file != NULL ? sink->file : "the output",
                               hitrace__cause_of(error).text);
}

void hitrace__open_sink(struct hitrace__sink *sink, const char *file) {
  *sink = (struct hitrace__sink){.fd = STDOUT_FILENO};
  if (file == NULL || strcmp(file, "-") == 0) return;
  *sink = (struct hitrace__sink){.file = file, .fd = -1};
  if (hitrace__is_recording_name(file)) {
    sink->is_closed = true;
    sink->status = hitrace__fail(
        "will not write %s: only recordings end in .hitrace", file);
    return;
  }
  /* As private as the recording that it comes from. */
  sink->fd = open(file, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (sink->fd < 0) give_up(sink, errno);
}

bool hitrace__drain(struct hitrace__sink *sink, struct hitrace__output *out) {
  if (sink->is_closed) return false;
  if (out->failed) {
    sink->is_closed = true;
    sink->status = hitrace__no_memory();
  } else if (out->size != 0) {
    if (isatty(sink->fd)) hitrace__clear_progress();
    const int error = hitrace__write_all(sink->fd, out->data, out->size);
    if (error != 0) give_up(sink, error);
  }
  sink->size += out->size;
  out->size = 0;
  return !sink->is_closed;
}

void hitrace__drain_export(struct hitrace__sink *sink,
                           const struct hitrace__format *format,
                           struct hitrace__reader *reader) {
  struct hitrace__export job;
  if (!hitrace__export_start(&job, format, reader)) job.out.failed = true;
  while (hitrace__drain(sink, &job.out) && !job.done) {
    hitrace__show_progress("Exporting", reader);
    hitrace__export_step(&job, reader);
  }
  hitrace__export_free(&job);
}

int hitrace__close_sink(struct hitrace__sink *sink) {
  hitrace__clear_progress();
  if (sink->file != NULL && sink->fd >= 0 && close(sink->fd) != 0 &&
      !sink->is_closed) {
    give_up(sink, errno);
  }
  return sink->status;
}

int hitrace__print(struct hitrace__output *out) {
  struct hitrace__sink sink;
  hitrace__open_sink(&sink, NULL);
  (void)hitrace__drain(&sink, out);
  return hitrace__close_sink(&sink);
}

static const char *setting(const char *name) {
  const char *value = getenv(name);
  return value != NULL ? value : "";
}

struct hitrace__terminal hitrace__terminal_for(int fd) {
  struct winsize window = {0};
  long width = ioctl(fd, TIOCGWINSZ, &window) == 0 ? window.ws_col : 0;
  if (width == 0) width = strtol(setting("COLUMNS"), NULL, 10);
  if (width == 0) width = PIPE_WIDTH;
  if (width < MIN_WIDTH) width = MIN_WIDTH;
  if (width > MAX_WIDTH) width = MAX_WIDTH;
  const char *forced = setting("FORCE_COLOR");
  const bool wanted =
      *forced != '\0' ? strcmp(forced, "0") != 0 && strcmp(forced, "false") != 0
                      : isatty(fd) && strcmp(setting("TERM"), "dumb") != 0;
  return (struct hitrace__terminal){
      .width = (int)width, .colors = wanted && *setting("NO_COLOR") == '\0'};
}

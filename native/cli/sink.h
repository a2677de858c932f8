/* Where a command's data goes: stdout, or the file that -o names. */
#ifndef HITRACE_CLI_SINK_H
#define HITRACE_CLI_SINK_H

#include "reader/export/export.h"
#include "reader/report/layout/terminal.h"

struct hitrace__sink {
  const char *file; /* NULL for stdout */
  int fd;
  uint64_t size;
  /* Nothing more can be written. With a `status` of 0 the other end of a pipe
   * has left, as `head` does, which is no failure. */
  bool is_closed;
  int status;
};

/* Turns a closed pipe and a file size limit from signals into errors. Programs
 * that we start still get the signals. */
void hitrace__survive_failed_writes(void);

/* NULL and "-" are stdout. Close it whether or not this worked. */
void hitrace__open_sink(struct hitrace__sink *sink, const char *file);
/* Writes and empties `out`. Returns whether the sink takes more. */
bool hitrace__drain(struct hitrace__sink *sink, struct hitrace__output *out);
/* Writes the rest of a reader's events. */
void hitrace__drain_export(struct hitrace__sink *sink,
                           const struct hitrace__format *format,
                           struct hitrace__reader *reader);
/* Returns its status. */
int hitrace__close_sink(struct hitrace__sink *sink);

/* Writes and empties `out`, to stdout. Returns an exit status. */
int hitrace__print(struct hitrace__output *out);

/* An empty terminal with the width and colours that suit `fd`. */
struct hitrace__terminal hitrace__terminal_for(int fd);

bool hitrace__is_recording_name(const char *name);

#endif

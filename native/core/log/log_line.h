/* Lays a log entry out as one line of text or JSON. */
#ifndef HITRACE_CORE_LOG_LINE_H
#define HITRACE_CORE_LOG_LINE_H

#include <hitrace/hitrace.h>
#include <time.h>

#include "core/log/log_entry.h"

enum {
  /* Holds all but the message, however much its parts grow when escaped. */
  HITRACE__LOG_HEAD_ROOM = 1024,
  /* The most that one byte becomes: \u0000. */
  HITRACE__LOG_MAX_ESCAPE_SIZE = 6,
  HITRACE__LOG_DATE_ROOM = 24,
};

/* Who logged, and when. */
struct hitrace__log_origin {
  uint32_t pid;
  uint32_t tid;
  uint32_t millisecond;
  /* The time up to its seconds, from hitrace__log_date(). */
  char date[HITRACE__LOG_DATE_ROOM];
};

struct hitrace__log_line {
  char *bytes;
  /* More than HITRACE__LOG_HEAD_ROOM. */
  size_t room;
  size_t size;
  bool is_cut;
};

/* Call once, before the others. */
void hitrace__log_line_start(bool as_json);

void hitrace__log_date(time_t second, char date[HITRACE__LOG_DATE_ROOM]);

/* Only the message is ever cut, so the line always parses. */
void hitrace__log_lay_out(struct hitrace__log_line *line,
                          const struct hitrace__log_entry *entry,
                          const struct hitrace__log_origin *origin,
                          const hitrace_context *context);

#endif

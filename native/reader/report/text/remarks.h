/* The text of a row in a waterfall: a log line, an app event, or what goes
 * under a slice. */
#ifndef HITRACE_READER_REMARKS_H
#define HITRACE_READER_REMARKS_H

#include "reader/report/layout/terminal.h"

struct hitrace__remarks {
  struct hitrace__terminal *terminal;
  bool whole;        /* every attribute, and all of a stack */
  int64_t origin_ns; /* what the times of a slice's events count from */
  void (*draw)(void *context, enum hitrace__style style, const char *text);
  void *context;
  struct hitrace__text stack; /* the latest that was drawn */
};

void hitrace__remark_on(struct hitrace__remarks *remarks,
                        const struct hitrace__event *event);

#endif

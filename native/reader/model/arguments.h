/* What a viewer lists beside a slice or message, alike in every format. */
#ifndef HITRACE_READER_ARGUMENTS_H
#define HITRACE_READER_ARGUMENTS_H

#include "reader/base/output.h"
#include "reader/model/event.h"

/* How a format writes each kind of argument. */
struct hitrace__argument_writer {
  /* It leaves out an empty one. */
  void (*text)(struct hitrace__output *out, const char *name,
               struct hitrace__text text);
  void (*hex)(struct hitrace__output *out, const char *name, uint64_t value,
              size_t width);
  void (*trace_id)(struct hitrace__output *out, const char *name,
                   struct hitrace__trace_id id);
  void (*integer)(struct hitrace__output *out, const char *name, int64_t value);
  void (*flag)(struct hitrace__output *out, const char *name);
  /* Its attributes, events, links, stack and so on. */
  void (*annotations)(struct hitrace__output *out,
                      const struct hitrace__slice *slice);
};

/* For a log line, an app event, or the slice that `event` closes. */
void hitrace__put_arguments(struct hitrace__output *out,
                            const struct hitrace__argument_writer *write,
                            const struct hitrace__event *event);

#endif

#ifndef HITRACE_READER_JSON_ARGUMENTS_H
#define HITRACE_READER_JSON_ARGUMENTS_H

#include "reader/event.h"
#include "reader/output.h"

/* Writes `,"args":{...}` for a log line, an app event, or the event that closes
 * a slice. */
void hitrace__put_json_arguments(struct hitrace__output *out,
                                 const struct hitrace__event *event);

#endif

/* Perfetto's protobuf trace: track descriptors and track events. */
#ifndef HITRACE_READER_PERFETTO_H
#define HITRACE_READER_PERFETTO_H

#include "reader/export/export.h"

extern const struct hitrace__format hitrace__perfetto_format;

/* Writes the debug annotations of a log line, an app event, or the slice that
 * `event` closes, into an open TrackEvent. */
void hitrace__put_perfetto_annotations(struct hitrace__output *out,
                                       const struct hitrace__event *event);

#endif

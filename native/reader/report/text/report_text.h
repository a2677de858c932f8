/* `hitrace report` for a terminal. `paths` is the recording as a shell needs
 * it, for the commands that are suggested at the end. */
#ifndef HITRACE_READER_REPORT_TEXT_H
#define HITRACE_READER_REPORT_TEXT_H

#include "reader/report/layout/terminal.h"
#include "reader/report/report.h"

/* Why a recording has no markers, as far as it shows. */
const char *hitrace__why_no_markers(const struct hitrace__reader *reader);

/* `filter` is the options that chose a part, or "". */
void hitrace__draw_report(struct hitrace__terminal *terminal,
                          const struct hitrace__report *report, bool all,
                          const char *filter, const char *paths);

/* The short form that `hitrace record` ends with. */
void hitrace__draw_short_report(struct hitrace__terminal *terminal,
                                const struct hitrace__report *report,
                                const char *paths);

/* "1,200 events in 30 chains from 2 processes". */
const char *hitrace__report_size(struct hitrace__terminal *terminal,
                                 const struct hitrace__report *report);

#endif

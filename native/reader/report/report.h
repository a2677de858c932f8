/* The data of `hitrace report` and `hitrace chain`, as JSON.
 * docs/reference/report.md has the report's shape and limits. */
#ifndef HITRACE_READER_REPORT_H
#define HITRACE_READER_REPORT_H

#include "reader/export/export.h"

/* One object, written at the end of a single pass in bounded memory. */
extern const struct hitrace__format hitrace__report_format;

/* An object and a comma for each row of a waterfall. Filter by chain first. */
extern const struct hitrace__format hitrace__waterfall_format;

#endif

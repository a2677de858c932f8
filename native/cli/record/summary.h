#ifndef HITRACE_CLI_RECORD_SUMMARY_H
#define HITRACE_CLI_RECORD_SUMMARY_H

#include "cli/call.h"

/* Says on stderr what `hitrace record` caught, and what to run next. */
void hitrace__summarise_record(const struct hitrace__call *call,
                               const char *dir);

#endif

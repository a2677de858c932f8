/* The three steps of `record`. The npm command sends while the second runs. */
#ifndef HITRACE_CLI_RECORD_H
#define HITRACE_CLI_RECORD_H

#include <limits.h>

#include "cli/call.h"
#include "cli/record/child.h"

struct hitrace__record_run {
  char dir[PATH_MAX]; /* as the user would name it */
  bool is_new;
  struct hitrace__fate fate;
};

/* Checks the command line, and makes the directory. */
int hitrace__prepare_record(struct hitrace__call *call,
                            struct hitrace__record_run *run);

/* Returns when the program has ended. It fails only if that did not start. */
int hitrace__run_record(struct hitrace__call *call,
                        struct hitrace__record_run *run);

/* Says what was recorded, and shares the program's fate. */
int hitrace__finish_record(struct hitrace__call *call,
                           const struct hitrace__record_run *run);

#endif

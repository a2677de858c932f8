#ifndef HITRACE_CLI_COMMANDS_H
#define HITRACE_CLI_COMMANDS_H

#include "cli/call.h"

extern const struct hitrace__command hitrace__record_command;
extern const struct hitrace__command hitrace__report_command;
extern const struct hitrace__command hitrace__chain_command;
extern const struct hitrace__command hitrace__diff_command;
extern const struct hitrace__command hitrace__view_command;
extern const struct hitrace__command hitrace__export_command;
extern const struct hitrace__command hitrace__send_command;
extern const struct hitrace__command hitrace__capture_command;
extern const struct hitrace__command hitrace__config_command;

/* Those that `send` and `record` share, beside the query's. */
extern const struct hitrace__option hitrace__send_options[];

/* Whether it names a backend. */
bool hitrace__sends(const struct hitrace__call *call);

#endif

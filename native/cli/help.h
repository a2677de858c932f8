#ifndef HITRACE_CLI_HELP_H
#define HITRACE_CLI_HELP_H

#include "cli/call.h"

/* `commands` ends with NULL. */
void hitrace__put_main_help(struct hitrace__output *out,
                            const struct hitrace__command *const *commands);
void hitrace__put_command_help(struct hitrace__output *out,
                               const struct hitrace__command *command);

#endif

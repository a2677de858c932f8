/* The `hitrace` command. main.c runs it for the C program, and the reader's
 * addon for the npm package, so both print the same bytes. */
#ifndef HITRACE_CLI_COMMAND_H
#define HITRACE_CLI_COMMAND_H

#include "cli/call.h"

/* No exit status: there is a command to run. */
enum { HITRACE__PARSED = -1 };

/* Reads the words after the program's name. It deals with help, the version and
 * misuse, and returns their exit status. Free the call either way. */
int hitrace__parse_call(struct hitrace__call *call,
                        const struct hitrace__installation *installation,
                        const char *const *args, size_t count);

/* Whether the call needs what only the npm package has. */
bool hitrace__needs_node(const struct hitrace__call *call);

int hitrace__run_call(struct hitrace__call *call);

#endif

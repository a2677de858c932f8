/* Our environment, with the variables that make a program record. */
#ifndef HITRACE_CLI_RECORD_ENVIRONMENT_H
#define HITRACE_CLI_RECORD_ENVIRONMENT_H

#include "cli/call.h"

struct hitrace__environment {
  char **entries;   /* ends with NULL */
  size_t own_count; /* the first ones, which we made */
  bool failed;      /* out of memory */
};

/* Returns 0 or an errno. Free it either way. */
int hitrace__make_environment(struct hitrace__environment *environment,
                              const struct hitrace__call *call,
                              const char *dir);
void hitrace__environment_free(struct hitrace__environment *environment);

#endif

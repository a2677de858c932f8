/* bin/hitrace, for machines with no Node. CMake defines the HITRACE_ macros. */
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"

/* For a tool that reads this file without CMake. */
#ifndef HITRACE_VERSION
#define HITRACE_VERSION "unknown"
#define HITRACE_TO_INCLUDE_DIR "../include"
#define HITRACE_TO_LIBRARY_DIR "../lib"
#endif

/* Found from the program itself, so that an installation can be moved. */
static const char *beside_program(const char *relative, char dir[PATH_MAX]) {
  char program[PATH_MAX];
  char *joined = NULL;
  if (realpath("/proc/self/exe", program) == NULL ||
      asprintf(&joined, "%s/%s", dirname(program), relative) < 0) {
    return NULL;
  }
  const char *found = realpath(joined, dir);
  free(joined);
  return found;
}

int main(int argc, char **argv) {
  char include_dir[PATH_MAX];
  char library_dir[PATH_MAX];
  const struct hitrace__installation installation = {
      .version = HITRACE_VERSION,
      .include_dir = beside_program(HITRACE_TO_INCLUDE_DIR, include_dir),
      .library_dir = beside_program(HITRACE_TO_LIBRARY_DIR, library_dir),
  };
  struct hitrace__call call;
  int status =
      hitrace__parse_call(&call, &installation, (const char *const *)argv + 1,
                          argc > 0 ? (size_t)argc - 1 : 0);
  if (status == HITRACE__PARSED) status = hitrace__run_call(&call);
  hitrace__call_free(&call);
  return status;
}

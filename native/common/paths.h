/* Turns a path that a person or a program gave into an absolute one, which
 * survives chdir(). Failures are negative errno values. */
#ifndef HITRACE_COMMON_PATHS_H
#define HITRACE_COMMON_PATHS_H

#include <limits.h>

/* For a path that is exact, such as a function's argument. */
int hitrace__absolute_path(const char *path, char out[PATH_MAX]);

/* For one that no shell has seen. Tidies it as common/values.h does, and
 * expands `~`, `$NAME` and `${NAME}`. As much of an absolute path as exists
 * already is taken as it stands, so that any name can still be given.
 *
 * Fails with -ENODATA if nothing is left of it. */
int hitrace__parse_path(const char *typed, char out[PATH_MAX]);

/* Why hitrace__parse_path() failed, as a phrase. */
const char *hitrace__path_error(int error);

#endif

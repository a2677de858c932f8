/* Reads our environment variables, by the rules of common/values.h. One that is
 * unset or empty gives the fallback. So does a wrong one, with a warning that
 * says what was expected. A set-user-ID program has none. */
#ifndef HITRACE_CORE_VARIABLES_H
#define HITRACE_CORE_VARIABLES_H

#include "common/paths.h"
#include "common/values.h"

/* Points into the environment, and is empty if the variable is unset. */
struct hitrace__text hitrace__text_setting(const char *name);

/* The index among `choices`, a list like "full|ring". */
int hitrace__choice_setting(const char *name, const char *choices,
                            int fallback);

bool hitrace__switch_setting(const char *name, bool fallback);

/* In bytes. A number without a unit is KiB, as is each end of the range. */
uint64_t hitrace__size_setting(const char *name, uint64_t min_kb,
                               uint64_t max_kb, uint64_t fallback);

/* In nanoseconds. A number without a unit is milliseconds. */
uint64_t hitrace__duration_setting(const char *name, uint64_t max_ms,
                                   uint64_t fallback);

/* Gives an absolute path, and puts it back into the variable, so that a child
 * in another folder means the same place. False in place of a fallback. */
bool hitrace__path_setting(const char *name, char out[PATH_MAX]);

/* Warns of each variable that is ours but for a slip in its name. */
void hitrace__check_variable_names(void);

#endif

#ifndef HITRACE_CORE_WARN_H
#define HITRACE_CORE_WARN_H

/* Writes "hitrace: ..." to stderr as one line, with control characters in the
 * arguments replaced. */
__attribute__((format(printf, 1, 2))) void hitrace__warn(const char *format,
                                                         ...);

/* The index of the variable's value among `choices`, a list like "full|ring",
 * in any letter case. Gives `fallback` if it is unset or, with a warning that
 * lists the choices, if it is something else. */
int hitrace__choice_setting(const char *name, const char *choices,
                            int fallback);

#endif

/* Tells a daemon, which may change its user or its root, when that has put the
 * recording's directory out of its reach, and how to mend it. The caller holds
 * the recorder's lock. */
#ifndef HITRACE_CORE_REACH_H
#define HITRACE_CORE_REACH_H

#include <stdbool.h>

/* Notes the user and the root that the process starts with. */
void hitrace__reach_startup(void);

/* Whether a child could record into `dir`. For the moment before a fork, since
 * a daemon's child has no stderr by its first event. Warns once. */
bool hitrace__check_reach(const char *dir);

void hitrace__warn_cannot_record(const char *dir, int error);

/* Whether a chroot has left the directory behind. */
bool hitrace__is_outside_root(const char *dir);

#endif

/* Runs a user's program in our place: it gets each of our signals once, and we
 * get its fate. It stays in our process group, so a terminal, a shell's job
 * control and a supervisor treat it as they would without us. */
#ifndef HITRACE_CLI_CHILD_H
#define HITRACE_CLI_CHILD_H

#include <sys/types.h>

struct hitrace__fate {
  pid_t pid;
  int status; /* as waitpid gives it */
};

/* Both lists end with NULL. Returns when the program has ended: 0, or the errno
 * that kept it from starting. */
int hitrace__run_child(const char *const *program, char *const *environment,
                       struct hitrace__fate *fate);

/* Returns the child's exit status, or dies of the signal that killed it, since
 * shells and supervisors tell that from an exit. */
int hitrace__share_fate(struct hitrace__fate fate);

#endif

/* Tells a signal that was sent only to us from one that our child got too.
 *
 * The kernel does not say whether a signal was aimed at a process, at its group
 * or, as systemd does it, at each process in turn. So an idle process stands
 * beside the child, in our group and under the child's name: a signal that
 * reaches this witness has reached the child. */
#ifndef HITRACE_CLI_WITNESS_H
#define HITRACE_CLI_WITNESS_H

#include <signal.h>
#include <sys/types.h>

struct hitrace__witness {
  pid_t pid; /* -1 if it could not be started; it then sees nothing */
  int socket;
};

/* `signals` must be blocked. `program` is the child's words, then NULL. The
 * witness ends when we do, however that happens. */
struct hitrace__witness hitrace__start_witness(const sigset_t *signals,
                                               const char *const *program);

/* Sets `*seen` to the signals that it has just got, each only once. */
void hitrace__ask_witness(const struct hitrace__witness *witness,
                          sigset_t *seen);

void hitrace__stop_witness(const struct hitrace__witness *witness);

#endif

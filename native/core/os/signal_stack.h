/* Room for a signal handler on a thread whose own stack has overflowed. */
#ifndef HITRACE_CORE_SIGNAL_STACK_H
#define HITRACE_CORE_SIGNAL_STACK_H

void hitrace__os_want_signal_stacks(void);

/* If they are wanted, gives the calling thread one until it exits. A thread
 * that has one keeps it. */
void hitrace__os_give_signal_stack(void);

#endif

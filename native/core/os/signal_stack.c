#include "core/os/signal_stack.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>

/* The program's own handlers run here too. Only pages in use take memory. */
enum { GUARD_SIZE = 64 * 1024, STACK_SIZE = 256 * 1024 };

static pthread_key_t exit_key;
static _Atomic bool are_wanted;

static void release(void *room) {
  stack_t stack = {0};
  sigaltstack(NULL, &stack);
  if (stack.ss_sp == (char *)room + GUARD_SIZE &&
      sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) != 0) {
    return;
  }
  munmap(room, GUARD_SIZE + STACK_SIZE);
}

static void create_key(void) {
  are_wanted = pthread_key_create(&exit_key, release) == 0;
}

void hitrace__os_want_signal_stacks(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_key);
}

void hitrace__os_give_signal_stack(void) {
  stack_t stack = {0};
  if (!are_wanted || pthread_getspecific(exit_key) != NULL ||
      sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE)) {
    return;
  }
  const int saved_errno = errno;
  char *room = mmap(NULL, GUARD_SIZE + STACK_SIZE, PROT_NONE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room != MAP_FAILED) {
    stack = (stack_t){.ss_sp = room + GUARD_SIZE, .ss_size = STACK_SIZE};
    if (mprotect(stack.ss_sp, STACK_SIZE, PROT_READ | PROT_WRITE) != 0 ||
        sigaltstack(&stack, NULL) != 0 ||
        pthread_setspecific(exit_key, room) != 0) {
      release(room);
    }
  }
  errno = saved_errno;
}

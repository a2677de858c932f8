/* What the core does when the process loads it, forks and exits. */
#include <errno.h>
#include <pthread.h>

#include "core/base/variables.h"
#include "core/base/warn.h"
#include "core/capture/capture.h"
#include "core/capture/listeners.h"
#include "core/capture/recorder.h"
#include "core/id/ids.h"
#include "core/os/os.h"
#include "core/record/growth.h"
#include "core/trace/remote.h"
#include "core/watch/death/death.h"

/* Locks are taken in the order of docs/internals/reliability.md. */
static void before_fork(void) {
  hitrace__capture_before_fork();
  hitrace__recorder_before_fork();
  hitrace__listeners_before_fork();
  hitrace__growth_before_fork();
}

static void after_fork_in_parent(void) {
  hitrace__growth_after_fork(false);
  hitrace__listeners_after_fork(false);
  hitrace__recorder_after_fork(false);
  hitrace__capture_after_fork(false);
}

static void after_fork_in_child(void) {
  hitrace__os_forget_unsaid();
  hitrace__ids_reseed();
  hitrace__growth_after_fork(true);
  hitrace__listeners_after_fork(true);
  hitrace__recorder_after_fork(true);
  hitrace__capture_after_fork(true);
  hitrace__recorder_start_child();
}

/* Early, so that a program's own constructors can trace. */
__attribute__((constructor(101))) static void start_core(void) {
  const int saved_errno = errno;
  hitrace__ids_reseed();
  if (pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) !=
      0) {
    hitrace__warn(
        "there is no memory to follow forks, so do not trace in a child");
  }
  hitrace__check_variable_names();
  hitrace__capture_startup();
  hitrace__recorder_startup();
  hitrace__deaths_startup();
  hitrace__inherit_chain();
  errno = saved_errno;
}

__attribute__((destructor(101))) static void note_exit(void) {
  hitrace__recorder_exit();
  hitrace__os_say_last();
}

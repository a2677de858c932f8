#include "core/event/thread_exit.h"

#include <pthread.h>

#include "core/capture/recorder.h"
#include "core/record/names.h"

static pthread_key_t exit_key;
static bool has_exit_key;

static void release_thread(void *state) {
  struct hitrace__thread *self = state;
  hitrace__recorder_leave(self);
  hitrace__names_clear(self);
}

static void create_exit_key(void) {
  has_exit_key = pthread_key_create(&exit_key, release_thread) == 0;
}

void hitrace__thread_watch_exit(struct hitrace__thread *self) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_exit_key);
  if (has_exit_key) pthread_setspecific(exit_key, self);
}

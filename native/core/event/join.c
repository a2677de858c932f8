#include "core/event/join.h"

#include "core/capture/capture.h"
#include "core/capture/recorder.h"
#include "core/event/thread_exit.h"
#include "core/os/signal_stack.h"

struct hitrace__writer *hitrace__join_recording(struct hitrace__thread *self) {
  hitrace__capture_watch();
  struct hitrace__writer *writer = hitrace__recorder_join(self);
  if (writer == NULL) return NULL;
  hitrace__thread_watch_exit(self);
  hitrace__os_give_signal_stack();
  return writer;
}

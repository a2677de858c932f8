#include "core/event/join.h"

#include "core/capture/capture.h"
#include "core/capture/recorder.h"
#include "core/event/thread_exit.h"

struct hitrace__writer *hitrace__join_recording(struct hitrace__thread *self) {
  hitrace__capture_watch();
  struct hitrace__writer *writer = hitrace__recorder_join(self);
  if (writer != NULL) hitrace__thread_watch_exit(self);
  return writer;
}

#include "reader/export/export.h"

#include <stdlib.h>

enum { PIECE_SIZE = 256 * 1024 };

bool hitrace__export_start(struct hitrace__export *job,
                           const struct hitrace__format *format,
                           const struct hitrace__reader *reader) {
  *job = (struct hitrace__export){
      .format = format,
      .state = calloc(1, format->state_size + 1),
  };
  if (job->state == NULL) return false;
  if (format->start != NULL) format->start(job->state, reader, &job->out);
  return !job->out.failed;
}

void hitrace__export_step(struct hitrace__export *job,
                          struct hitrace__reader *reader) {
  const size_t limit = job->out.size + PIECE_SIZE;
  for (int i = 0; i < HITRACE__STEP_EVENTS && job->out.size < limit; i++) {
    if (job->done || job->out.failed) return;
    const struct hitrace__event *event = NULL;
    job->done = !hitrace__reader_step(reader, &event);
    if (event != NULL) {
      job->format->event(job->state, event, &job->out);
    } else if (job->done && job->format->finish != NULL) {
      job->format->finish(job->state, &job->out);
    }
  }
}

void hitrace__export_free(struct hitrace__export *job) {
  if (job->state != NULL && job->format->release != NULL) {
    job->format->release(job->state);
  }
  free(job->state);
  free(job->out.data);
  *job = (struct hitrace__export){.done = true};
}

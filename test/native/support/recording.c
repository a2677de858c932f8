#include "support/recording.h"

#include <ftw.h>
#include <hitrace/hitrace.h>
#include <stdio.h>
#include <stdlib.h>

int start_recording(void **state) {
  static struct recording recording;
  recording = (struct recording){.dir = "/tmp/hitrace-test-XXXXXX"};
  *state = &recording;
  if (mkdtemp(recording.dir) == NULL) return -1;
  return hitrace_recorder_start(recording.dir, HITRACE_MODE_FULL, 0);
}

void read_recording(struct recording *recording) {
  hitrace_recorder_stop();
  recording->reader = hitrace__reader_open((const char *[]){recording->dir}, 1,
                                           &(struct hitrace__read_options){0});
  if (recording->reader == NULL) abort();
}

static int remove_file(const char *path, const struct stat *status, int kind,
                       struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

int remove_recording(void **state) {
  struct recording *recording = *state;
  hitrace_recorder_stop();
  if (recording->reader != NULL) hitrace__reader_close(recording->reader);
  return nftw(recording->dir, remove_file, 2, FTW_DEPTH | FTW_PHYS);
}

/* A cmocka set-up and tear-down whose state is a recording of this process. */
#ifndef TEST_SUPPORT_RECORDING_H
#define TEST_SUPPORT_RECORDING_H

#include "reader/stream/reader.h"

struct recording {
  char dir[32];
  struct hitrace__reader *reader;
};

int start_recording(void **state);
int remove_recording(void **state);

/* Stops recording, and opens `reader`. */
void read_recording(struct recording *recording);

#endif

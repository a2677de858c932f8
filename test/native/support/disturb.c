#include "support/disturb.h"

#include "core/capture/recorder.h"

void skew_clock(void) {
  struct hitrace__clock *clock = &hitrace__self()->writer->clock;
  clock->last_ns += UINT64_C(60000000000);
  clock->window = 0;
}

void look_for_a_capture(void *unused) {
  (void)unused;
  hitrace__recorder_set_capture(NULL);
}

/* Bytes give no id at all, or one that goes back on the wire as it came. */
#include <hitrace/trace.h>

#include "core/id/ids.h"
#include "support/fuzz.h"

void fuzz(struct input input) {
  HiTraceId id;
  memset(&id, 0xff, sizeof id);
  OH_HiTrace_IdFromBytes(&id, (const uint8_t *)input.bytes, (int)input.size);
  uint8_t wire[sizeof id];
  const int size = OH_HiTrace_IdToBytes(&id, wire, sizeof wire);
  if (!OH_HiTrace_IsIdValid(&id)) {
    CHECK(size == 0 && memcmp(&id, &(HiTraceId){0}, sizeof id) == 0);
    return;
  }
  CHECK(size == sizeof wire && input.size == sizeof wire);

  /* The second word ends in 12 bits of flags. We drop those we do not know. */
  const uint64_t unknown = __builtin_bswap64(0xfff & ~HITRACE__ALL_FLAGS);
  struct input written = {(const char *)wire, sizeof wire};
  CHECK(take_number(&written, 8) == take_number(&input, 8));
  CHECK(take_number(&written, 8) == (take_number(&input, 8) & ~unknown));

  OH_HiTrace_SetId(&id);
  const HiTraceId child = OH_HiTrace_CreateSpan();
  CHECK(OH_HiTrace_GetChainId(&child) == OH_HiTrace_GetChainId(&id));
  OH_HiTrace_ClearId();
}

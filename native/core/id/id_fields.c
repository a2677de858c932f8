/* The functions of <hitrace/trace.h> that only read or change a HiTraceId. */
#include <hitrace/trace.h>
#include <string.h>

#include "core/id/ids.h"

enum { WIRE_SIZE = 16 };
_Static_assert(sizeof(HiTraceId) == WIRE_SIZE, "two words");

void OH_HiTrace_InitId(HiTraceId *id) {
  if (id != NULL) memset(id, 0, sizeof *id);
}

bool OH_HiTrace_IsIdValid(const HiTraceId *id) {
  return id != NULL && id->valid && id->chainId != 0;
}

/* The wire form has each word big-endian, and memory has it little-endian. */
static void swap_words(uint8_t *to, const uint8_t *from) {
  for (int index = 0; index < WIRE_SIZE; index++) to[index] = from[index ^ 7];
}

void OH_HiTrace_IdFromBytes(HiTraceId *id, const uint8_t *pIdArray, int len) {
  if (id == NULL) return;
  HiTraceId read = {0};
  if (pIdArray != NULL && len == WIRE_SIZE) {
    swap_words((uint8_t *)&read, pIdArray);
  }
  if (!OH_HiTrace_IsIdValid(&read) || read.ver != HITRACE_VER_1) {
    OH_HiTrace_InitId(&read);
  }
  read.flags &= HITRACE__ALL_FLAGS;
  *id = read;
}

int OH_HiTrace_IdToBytes(const HiTraceId *id, uint8_t *pIdArray, int len) {
  if (!OH_HiTrace_IsIdValid(id) || pIdArray == NULL || len < WIRE_SIZE) {
    return 0;
  }
  const HiTraceId copy = *id;
  swap_words(pIdArray, (const uint8_t *)&copy);
  return WIRE_SIZE;
}

int OH_HiTrace_GetFlags(const HiTraceId *id) {
  return OH_HiTrace_IsIdValid(id) ? (int)id->flags : 0;
}

void OH_HiTrace_SetFlags(HiTraceId *id, int flags) {
  if (OH_HiTrace_IsIdValid(id) && (unsigned)flags <= HITRACE__ALL_FLAGS) {
    id->flags = (unsigned)flags;
  }
}

bool OH_HiTrace_IsFlagEnabled(const HiTraceId *id, HiTrace_Flag flag) {
  return (OH_HiTrace_GetFlags(id) & (int)flag) != 0;
}

void OH_HiTrace_EnableFlag(const HiTraceId *id, HiTrace_Flag flag) {
  OH_HiTrace_SetFlags((HiTraceId *)id, (OH_HiTrace_GetFlags(id) | (int)flag) &
                                           HITRACE__ALL_FLAGS);
}

uint64_t OH_HiTrace_GetChainId(const HiTraceId *id) {
  return OH_HiTrace_IsIdValid(id) ? id->chainId : 0;
}

void OH_HiTrace_SetChainId(HiTraceId *id, uint64_t chainId) {
  if (id == NULL || chainId << 4 == 0) return;
  if (!id->valid) OH_HiTrace_InitId(id);
  id->valid = HITRACE_ID_VALID;
  id->chainId = chainId;
}

uint64_t OH_HiTrace_GetSpanId(const HiTraceId *id) {
  return OH_HiTrace_IsIdValid(id) ? id->spanId : 0;
}

void OH_HiTrace_SetSpanId(HiTraceId *id, uint64_t spanId) {
  if (OH_HiTrace_IsIdValid(id)) id->spanId = spanId;
}

uint64_t OH_HiTrace_GetParentSpanId(const HiTraceId *id) {
  return OH_HiTrace_IsIdValid(id) ? id->parentSpanId : 0;
}

void OH_HiTrace_SetParentSpanId(HiTraceId *id, uint64_t parentSpanId) {
  if (OH_HiTrace_IsIdValid(id)) id->parentSpanId = parentSpanId;
}

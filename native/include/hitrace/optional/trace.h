/* <hitrace/trace.h> under -DHITRACE_OPTIONAL; see forward.h. */
#ifndef HITRACE_OPTIONAL_TRACE_H
#define HITRACE_OPTIONAL_TRACE_H

#include <hitrace/optional/forward.h>

HITRACE__FORWARD_VALUE(HiTraceId, OH_HiTrace_BeginChain,
                       (const char *name, int flags), (name, flags))
HITRACE__FORWARD_VOID(OH_HiTrace_EndChain, (void), ())
HITRACE__FORWARD_VALUE(HiTraceId, OH_HiTrace_GetId, (void), ())
HITRACE__FORWARD_VOID(OH_HiTrace_SetId, (const HiTraceId *id), (id))
HITRACE__FORWARD_VOID(OH_HiTrace_ClearId, (void), ())
HITRACE__FORWARD_VALUE(HiTraceId, OH_HiTrace_CreateSpan, (void), ())

static inline void OH_HiTrace_Tracepoint(HiTrace_Communication_Mode mode,
                                         HiTrace_Tracepoint_Type type,
                                         const HiTraceId *id, const char *fmt,
                                         ...) {
  HITRACE__FIND(OH_HiTrace_Tracepoint);
  if (!real) return;
  HITRACE__FORMAT(message, fmt);
  real(mode, type, id, "%s", message);
}

static inline void OH_HiTrace_InitId(HiTraceId *id) {
  if (id) memset(id, 0, sizeof *id);
}

static inline void OH_HiTrace_IdFromBytes(HiTraceId *id,
                                          const uint8_t *pIdArray, int len) {
  HITRACE__FIND(OH_HiTrace_IdFromBytes);
  if (real) {
    real(id, pIdArray, len);
  } else {
    OH_HiTrace_InitId(id);
  }
}

HITRACE__FORWARD(int, OH_HiTrace_IdToBytes,
                 (const HiTraceId *id, uint8_t *pIdArray, int len),
                 (id, pIdArray, len), 0)
HITRACE__FORWARD(bool, OH_HiTrace_IsIdValid, (const HiTraceId *id), (id), false)
HITRACE__FORWARD(bool, OH_HiTrace_IsFlagEnabled,
                 (const HiTraceId *id, HiTrace_Flag flag), (id, flag), false)
HITRACE__FORWARD_VOID(OH_HiTrace_EnableFlag,
                      (const HiTraceId *id, HiTrace_Flag flag), (id, flag))
HITRACE__FORWARD(int, OH_HiTrace_GetFlags, (const HiTraceId *id), (id), 0)
HITRACE__FORWARD_VOID(OH_HiTrace_SetFlags, (HiTraceId * id, int flags),
                      (id, flags))
HITRACE__FORWARD(uint64_t, OH_HiTrace_GetChainId, (const HiTraceId *id), (id),
                 0)
HITRACE__FORWARD_VOID(OH_HiTrace_SetChainId, (HiTraceId * id, uint64_t chainId),
                      (id, chainId))
HITRACE__FORWARD(uint64_t, OH_HiTrace_GetSpanId, (const HiTraceId *id), (id), 0)
HITRACE__FORWARD_VOID(OH_HiTrace_SetSpanId, (HiTraceId * id, uint64_t spanId),
                      (id, spanId))
HITRACE__FORWARD(uint64_t, OH_HiTrace_GetParentSpanId, (const HiTraceId *id),
                 (id), 0)
HITRACE__FORWARD_VOID(OH_HiTrace_SetParentSpanId,
                      (HiTraceId * id, uint64_t parentSpanId),
                      (id, parentSpanId))
HITRACE__FORWARD_VOID(OH_HiTrace_StartTrace, (const char *name), (name))
HITRACE__FORWARD_VOID(OH_HiTrace_FinishTrace, (void), ())
HITRACE__FORWARD_VOID(OH_HiTrace_StartTraceEx,
                      (HiTrace_Output_Level level, const char *name,
                       const char *customArgs),
                      (level, name, customArgs))
HITRACE__FORWARD_VOID(OH_HiTrace_FinishTraceEx, (HiTrace_Output_Level level),
                      (level))
HITRACE__FORWARD_VOID(OH_HiTrace_StartAsyncTrace,
                      (const char *name, int32_t taskId), (name, taskId))
HITRACE__FORWARD_VOID(OH_HiTrace_FinishAsyncTrace,
                      (const char *name, int32_t taskId), (name, taskId))
HITRACE__FORWARD_VOID(OH_HiTrace_StartAsyncTraceEx,
                      (HiTrace_Output_Level level, const char *name,
                       int32_t taskId, const char *customCategory,
                       const char *customArgs),
                      (level, name, taskId, customCategory, customArgs))
HITRACE__FORWARD_VOID(OH_HiTrace_FinishAsyncTraceEx,
                      (HiTrace_Output_Level level, const char *name,
                       int32_t taskId),
                      (level, name, taskId))
HITRACE__FORWARD_VOID(OH_HiTrace_CountTrace, (const char *name, int64_t count),
                      (name, count))
HITRACE__FORWARD_VOID(OH_HiTrace_CountTraceEx,
                      (HiTrace_Output_Level level, const char *name,
                       int64_t count),
                      (level, name, count))
HITRACE__FORWARD(bool, OH_HiTrace_IsTraceEnabled, (void), (), false)
HITRACE__FORWARD(int32_t, OH_HiTrace_RegisterTraceListener,
                 (OH_HiTrace_TraceEventListener callback), (callback), -1)
HITRACE__FORWARD(int32_t, OH_HiTrace_UnregisterTraceListener, (int32_t index),
                 (index), -1)

#endif

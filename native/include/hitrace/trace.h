/* OpenHarmony's HiTraceChain and HiTraceMeter, for C and C++.
 *
 * Every function is safe from any thread, but not from a signal handler. None
 * changes errno. Strings are UTF-8, copied before the call returns and cut to
 * 1,024 bytes; NULL counts as empty. A NULL or invalid id makes a setter do
 * nothing and a getter return 0.
 */
#ifndef HITRACE_TRACE_H
#define HITRACE_TRACE_H

#include <stdbool.h>
#include <stdint.h>

/* With -DHITRACE_OPTIONAL there is nothing to link: see optional/forward.h. */
#ifdef HITRACE_OPTIONAL
#define HITRACE_API static inline
#else
#define HITRACE_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum HiTraceId_Valid {
  HITRACE_ID_INVALID = 0,
  HITRACE_ID_VALID = 1
} HiTraceId_Valid;

typedef enum HiTrace_Version { HITRACE_VER_1 = 0 } HiTrace_Version;

typedef enum HiTrace_Flag {
  HITRACE_FLAG_DEFAULT = 0,
  /* Each JS continuation is a child span, and one-way messages carry the id. */
  HITRACE_FLAG_INCLUDE_ASYNC = 1,
  HITRACE_FLAG_DONOT_CREATE_SPAN = 2,
  /* Log tracepoints. */
  HITRACE_FLAG_TP_INFO = 4,
  /* Do not log the chain's begin and end. */
  HITRACE_FLAG_NO_BE_INFO = 8,
  /* Leave the id out of log lines. */
  HITRACE_FLAG_DONOT_ENABLE_LOG = 16,
  HITRACE_FLAG_DISABLE_LOG = 16,
  /* Carried along, with no effect. */
  HITRACE_FLAG_FAULT_TRIGGER = 32,
  HITRACE_FLAG_FAILURE_TRIGGER = 32,
  /* Log tracepoints whose mode is DEVICE. */
  HITRACE_FLAG_D2D_TP_INFO = 64
} HiTrace_Flag;

typedef enum HiTrace_Tracepoint_Type {
  HITRACE_TP_CS = 0, /* client sends */
  HITRACE_TP_CR = 1, /* client receives */
  HITRACE_TP_SS = 2, /* server sends */
  HITRACE_TP_SR = 3, /* server receives */
  HITRACE_TP_GENERAL = 4
} HiTrace_Tracepoint_Type;

typedef enum HiTrace_Communication_Mode {
  HITRACE_CM_DEFAULT = 0,
  HITRACE_CM_THREAD = 1,
  HITRACE_CM_PROCESS = 2,
  HITRACE_CM_DEVICE = 3
} HiTrace_Communication_Mode;

typedef enum HiTrace_Output_Level {
  HITRACE_LEVEL_DEBUG = 0,
  HITRACE_LEVEL_INFO = 1,
  HITRACE_LEVEL_CRITICAL = 2,
  HITRACE_LEVEL_COMMERCIAL = 3,
  HITRACE_LEVEL_MAX = 3
} HiTrace_Output_Level;

/* A plain value: changing a copy does not change the thread's id. */
typedef struct HiTraceId {
  __extension__ uint64_t valid : 1;
  __extension__ uint64_t ver : 3;
  __extension__ uint64_t chainId : 60;
  __extension__ uint64_t flags : 12;
  __extension__ uint64_t spanId : 26;
  __extension__ uint64_t parentSpanId : 26;
} HiTraceId;

typedef void (*OH_HiTrace_TraceEventListener)(bool traceStatus);

/* Starts a chain on this thread and returns its id. Returns the invalid id if
 * the thread is in a chain already, or `flags` is outside 0 to 127. */
HITRACE_API HiTraceId OH_HiTrace_BeginChain(const char *name, int flags);
/* Ends whichever chain is current. hitrace_chain_end() checks which it is. */
HITRACE_API void OH_HiTrace_EndChain(void);
HITRACE_API HiTraceId OH_HiTrace_GetId(void);
HITRACE_API void OH_HiTrace_SetId(const HiTraceId *id);
HITRACE_API void OH_HiTrace_ClearId(void);
/* Returns a child of the current span, without making it current. */
HITRACE_API HiTraceId OH_HiTrace_CreateSpan(void);
/* CS and SR open an async slice; CR and SS under the same span close it. The
 * message is also logged if the flags of `id` ask for it. */
HITRACE_API void OH_HiTrace_Tracepoint(HiTrace_Communication_Mode mode,
                                       HiTrace_Tracepoint_Type type,
                                       const HiTraceId *id, const char *fmt,
                                       ...);

HITRACE_API void OH_HiTrace_InitId(HiTraceId *id);
/* Stores the invalid id unless the array is the 16-byte form of a valid one. */
HITRACE_API void OH_HiTrace_IdFromBytes(HiTraceId *id, const uint8_t *pIdArray,
                                        int len);
/* Writes and returns 16, or returns 0 if `id` is invalid or `len` is less. */
HITRACE_API int OH_HiTrace_IdToBytes(const HiTraceId *id, uint8_t *pIdArray,
                                     int len);
HITRACE_API bool OH_HiTrace_IsIdValid(const HiTraceId *id);
/* True if any bit of `flag` is set. */
HITRACE_API bool OH_HiTrace_IsFlagEnabled(const HiTraceId *id,
                                          HiTrace_Flag flag);
/* Changes `*id` despite the const, which is OpenHarmony's. */
HITRACE_API void OH_HiTrace_EnableFlag(const HiTraceId *id, HiTrace_Flag flag);
HITRACE_API int OH_HiTrace_GetFlags(const HiTraceId *id);
/* Ignores `flags` outside 0 to 127. */
HITRACE_API void OH_HiTrace_SetFlags(HiTraceId *id, int flags);
HITRACE_API uint64_t OH_HiTrace_GetChainId(const HiTraceId *id);
/* Keeps 60 bits, and ignores them if they are 0. Makes an invalid id valid. */
HITRACE_API void OH_HiTrace_SetChainId(HiTraceId *id, uint64_t chainId);
HITRACE_API uint64_t OH_HiTrace_GetSpanId(const HiTraceId *id);
/* Keeps 26 bits. */
HITRACE_API void OH_HiTrace_SetSpanId(HiTraceId *id, uint64_t spanId);
HITRACE_API uint64_t OH_HiTrace_GetParentSpanId(const HiTraceId *id);
/* Keeps 26 bits. */
HITRACE_API void OH_HiTrace_SetParentSpanId(HiTraceId *id,
                                            uint64_t parentSpanId);

/* Sync slices nest: a finish closes this thread's newest open one. The forms
 * without a level use COMMERCIAL. */
HITRACE_API void OH_HiTrace_StartTrace(const char *name);
HITRACE_API void OH_HiTrace_FinishTrace(void);
HITRACE_API void OH_HiTrace_StartTraceEx(HiTrace_Output_Level level,
                                         const char *name,
                                         const char *customArgs);
HITRACE_API void OH_HiTrace_FinishTraceEx(HiTrace_Output_Level level);

/* Async slices match by name and task id, from any thread of the process. */
HITRACE_API void OH_HiTrace_StartAsyncTrace(const char *name, int32_t taskId);
HITRACE_API void OH_HiTrace_FinishAsyncTrace(const char *name, int32_t taskId);
HITRACE_API void OH_HiTrace_StartAsyncTraceEx(HiTrace_Output_Level level,
                                              const char *name, int32_t taskId,
                                              const char *customCategory,
                                              const char *customArgs);
HITRACE_API void OH_HiTrace_FinishAsyncTraceEx(HiTrace_Output_Level level,
                                               const char *name,
                                               int32_t taskId);

HITRACE_API void OH_HiTrace_CountTrace(const char *name, int64_t count);
HITRACE_API void OH_HiTrace_CountTraceEx(HiTrace_Output_Level level,
                                         const char *name, int64_t count);

/* True while this process is being recorded. */
HITRACE_API bool OH_HiTrace_IsTraceEnabled(void);
/* `callback` runs on a thread of the library's: once with the present state,
 * then at each change. Returns its index, -1 if all ten are taken, or -2 for
 * NULL. */
HITRACE_API int32_t
OH_HiTrace_RegisterTraceListener(OH_HiTrace_TraceEventListener callback);
/* Returns 0, -1 for an empty index, or -2 for one outside 0 to 9. Does not wait
 * for a call that is under way, so a listener can remove itself. */
HITRACE_API int32_t OH_HiTrace_UnregisterTraceListener(int32_t index);

#ifdef __cplusplus
}
#endif

#ifdef HITRACE_OPTIONAL
#include <hitrace/optional/trace.h>
#endif

#endif

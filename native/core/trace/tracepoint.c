#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "core/base/gate.h"
#include "core/event/current.h"
#include "core/event/event.h"
#include "core/log/log.h"
#include "core/trace/chain.h"

enum { PREFIX_SIZE = 3 };

static bool is_logged(HiTrace_Communication_Mode mode, const HiTraceId *id) {
  return (id->flags & HITRACE_FLAG_TP_INFO) ||
         ((id->flags & HITRACE_FLAG_D2D_TP_INFO) && mode == HITRACE_CM_DEVICE);
}

static bool has_effect(HiTrace_Communication_Mode mode,
                       HiTrace_Tracepoint_Type type, const HiTraceId *id) {
  return (unsigned)mode <= HITRACE_CM_DEVICE &&
         (unsigned)type <= HITRACE_TP_GENERAL && OH_HiTrace_IsIdValid(id) &&
         (hitrace__gate() != 0 || is_logged(mode, id));
}

/* The slice is async, because other work comes between a send and its reply. */
static void record_slice(HiTrace_Tracepoint_Type type,
                         const hitrace_context *context,
                         struct hitrace__text message) {
  const bool is_client = type == HITRACE_TP_CS || type == HITRACE_TP_CR;
  const bool opens = type == HITRACE_TP_CS || type == HITRACE_TP_SR;
  char name[PREFIX_SIZE + HITRACE__MAX_NAME_SIZE] = {is_client ? 'C' : 'S', '#',
                                                     '#'};
  memcpy(name + PREFIX_SIZE, message.data, message.size);
  const uint64_t side = (uint64_t)context->id.spanId * 2 + is_client;
  const uint64_t task_id =
      hitrace__mix(hitrace__mix(context->id.chainId) + side) >> 16;
  hitrace__record(
      hitrace__self(),
      &(struct hitrace__event){
          .type = opens ? HITRACE__EVENT_ASYNC_BEGIN : HITRACE__EVENT_ASYNC_END,
          .flags = HITRACE_LEVEL_INFO | HITRACE__FLAG_TRACEPOINT,
          .value = task_id,
          .name = {name, PREFIX_SIZE + message.size},
          .context = context});
}

void hitrace__tracepoint(HiTrace_Communication_Mode mode,
                         HiTrace_Tracepoint_Type type,
                         const hitrace_context *context,
                         struct hitrace__text message) {
  static const char *const modes[] = {"DEFAULT", "THREAD", "PROCESS", "DEVICE"};
  static const char *const types[] = {"CS", "CR", "SS", "SR", "GENERAL"};
  const HiTraceId *id = &context->id;
  if (!has_effect(mode, type, id)) return;
  message = hitrace__cut(message, HITRACE__MAX_NAME_SIZE);
  if (type != HITRACE_TP_GENERAL) record_slice(type, context, message);
  if (!is_logged(mode, id)) return;
  hitrace__log_chain(HITRACE__LOG_INFO, "<%s,%s,[%015" PRIx64 ",%x,%x]> %.*s",
                     modes[mode], types[type], (uint64_t)id->chainId,
                     (unsigned)id->spanId, (unsigned)id->parentSpanId,
                     (int)message.size, message.data);
}

void OH_HiTrace_Tracepoint(HiTrace_Communication_Mode mode,
                           HiTrace_Tracepoint_Type type, const HiTraceId *id,
                           const char *fmt, ...) {
  if (!has_effect(mode, type, id)) return;
  const int saved_errno = errno;
  char message[HITRACE__MAX_NAME_SIZE + HITRACE__MAX_CHARACTER_SIZE] = "";
  va_list arguments;
  va_start(arguments, fmt);
  if (fmt != NULL && vsnprintf(message, sizeof message, fmt, arguments) < 0) {
    message[0] = '\0';
  }
  va_end(arguments);
  const hitrace_context context = hitrace__context_of(hitrace__self(), id);
  hitrace__tracepoint(mode, type, &context, hitrace__text_of(message));
  errno = saved_errno;
}

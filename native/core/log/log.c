#include "core/log/log.h"

#include <errno.h>
#include <hilog/log.h>
#include <stdio.h>

#include "core/base/gate.h"
#include "core/base/variables.h"
#include "core/base/warn.h"
#include "core/event/current.h"
#include "core/event/event.h"
#include "core/log/log_binding.h"
#include "core/log/log_output.h"
#include "core/os/os.h"

enum { LEVEL_COUNT = 5, CHAIN_WORDS_SIZE = 128 };

static _Atomic uint32_t switches[HITRACE__LOG_SWITCH_COUNT];
static _Atomic(LogCallback) callback;
static _Thread_local bool is_in_callback;
/* Written once, before the threshold is. */
static enum hitrace__log_level system_level;
static bool has_output;

static void read_settings(void) {
  const int saved_errno = errno;
  const int level = hitrace__choice_setting(
      "HITRACE_LOG_LEVEL", "debug|info|warn|error|fatal|D|I|W|E|F",
      HITRACE__LOG_INFO - HITRACE__LOG_DEBUG);
  system_level = HITRACE__LOG_DEBUG + level % LEVEL_COUNT;
  has_output = hitrace__log_output_start();
  switches[HITRACE__LOG_HAS_LISTENER] = has_output;
  switches[HITRACE__LOG_SHOWS_PRIVATE] =
      (uint32_t)hitrace__choice_setting("HITRACE_LOG_PRIVATE", "hide|show", 0);
  switches[HITRACE__LOG_THRESHOLD] = system_level;
  errno = saved_errno;
}

/* Not at load, so that a program can set the variables itself. */
static inline void start(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (switches[HITRACE__LOG_THRESHOLD] == 0) pthread_once(&once, read_settings);
}

static uint32_t read_switch(uint32_t index) {
  start();
  return index < HITRACE__LOG_SWITCH_COUNT ? switches[index] : 0;
}

bool hitrace__log_passes(enum hitrace__log_type type,
                         enum hitrace__log_level level) {
  const uint32_t app_level = read_switch(HITRACE__LOG_THRESHOLD);
  return level >= (type == HITRACE__LOG_APP ? app_level : system_level);
}

bool hitrace__log_shows_private(void) {
  return read_switch(HITRACE__LOG_SHOWS_PRIVATE) != 0;
}

bool hitrace__log_is_heard(void) {
  return read_switch(HITRACE__LOG_HAS_LISTENER) != 0 || hitrace__gate() != 0;
}

void OH_LOG_SetLogLevel(LogLevel level, PreferStrategy prefer) {
  if (level < LOG_DEBUG || level > LOG_FATAL ||
      (unsigned)prefer > PREFER_OPEN_LOG) {
    return;
  }
  start();
  const bool wins = (prefer == PREFER_CLOSE_LOG && +level > +system_level) ||
                    (prefer == PREFER_OPEN_LOG && +level < +system_level);
  switches[HITRACE__LOG_THRESHOLD] = wins ? +level : +system_level;
}

void OH_LOG_SetMinLogLevel(LogLevel level) {
  OH_LOG_SetLogLevel(level, PREFER_CLOSE_LOG);
}

void OH_LOG_SetCallback(LogCallback new_callback) {
  start();
  callback = new_callback;
  /* Never cleared, so that two threads cannot leave it wrong. */
  if (new_callback != NULL) switches[HITRACE__LOG_HAS_LISTENER] = true;
}

/* Not inlined, so that only a process with a callback needs this much stack. */
__attribute__((noinline)) static void call_back(
    LogCallback listener, const struct hitrace__log_entry *entry) {
  char tag[HITRACE__MAX_TAG_SIZE + 1] = "";
  char message[HITRACE__MAX_MESSAGE_SIZE + 1];
  memcpy(tag, entry->tag.data, entry->tag.size);
  memcpy(message, entry->message.data, entry->message.size);
  message[entry->message.size] = '\0';
  is_in_callback = true;
  listener((LogType)entry->type, (LogLevel)entry->level, entry->domain, tag,
           message);
  is_in_callback = false;
}

static void record(struct hitrace__thread *self,
                   const struct hitrace__log_entry *entry) {
  const struct hitrace__field message = {.tag = HITRACE__FIELD_TEXT,
                                         .value = entry->message};
  hitrace__record(self,
                  &(struct hitrace__event){
                      .type = HITRACE__EVENT_LOG,
                      .flags = HITRACE_LEVEL_MAX,
                      .detail = (uint16_t)(entry->type << 8 | entry->level),
                      .value = entry->domain,
                      .name = entry->tag,
                      .numbered_name = entry->numbered_tag,
                      .fields = &message,
                      .field_count = 1});
}

int hitrace__log(const struct hitrace__log_entry *entry) {
  struct hitrace__thread *self = hitrace__self();
  /* First, because the write may wait for ever. */
  if (hitrace__gate() != 0) record(self, entry);

  struct hitrace__log_entry cut = *entry;
  cut.message = hitrace__cut(entry->message, HITRACE__MAX_MESSAGE_SIZE);
  const LogCallback listener = callback;
  if (!has_output && listener == NULL) return (int)cut.message.size;

  const int saved_errno = errno;
  const bool failed =
      has_output && hitrace__log_output(&cut, hitrace__current(self)) != 0;
  if (listener != NULL && !is_in_callback) call_back(listener, &cut);
  errno = saved_errno;
  return failed ? -1 : (int)cut.message.size;
}

void hitrace__log_own(enum hitrace__log_level level, uint32_t domain,
                      const char *tag, const char *message) {
  if (!hitrace__log_passes(HITRACE__LOG_CORE, level)) return;
  hitrace__log(
      &(struct hitrace__log_entry){.type = HITRACE__LOG_CORE,
                                   .level = level,
                                   .domain = domain,
                                   .tag = hitrace__text_of(tag),
                                   .message = hitrace__text_of(message)});
}

void hitrace__log_chain(enum hitrace__log_level level, const char *format,
                        ...) {
  if (!hitrace__log_passes(HITRACE__LOG_CORE, level) ||
      !hitrace__log_is_heard()) {
    return;
  }
  char message[HITRACE__MAX_NAME_SIZE + CHAIN_WORDS_SIZE] = "";
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  hitrace__log_own(level, HITRACE__CHAIN_LOG_DOMAIN, "HiTraceC", message);
}

static void print_for_js(struct hitrace__text message,
                         struct hitrace__text tag) {
  const struct hitrace__thread *self = hitrace__self();
  struct hitrace__name *numbered =
      hitrace__numbered_name(self, self->shared.name);
  if (numbered != NULL) tag = hitrace__text_at(numbered->bytes, numbered->size);
  hitrace__log(&(struct hitrace__log_entry){
      .type = HITRACE__LOG_APP,
      .level = self->shared.request & UINT8_MAX,
      .domain = self->shared.request >> 8,
      .tag = hitrace__cut(tag, HITRACE__MAX_TAG_SIZE),
      .numbered_tag = tag.size <= HITRACE__MAX_TAG_SIZE ? numbered : NULL,
      .message = message});
}

const struct hitrace__log_binding hitrace__log_table = {
    .switches = (void *)switches,
    .read_switch = read_switch,
    .print = print_for_js,
};

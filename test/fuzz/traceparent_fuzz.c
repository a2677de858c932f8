/* We accept what the W3C's grammar does, and pass the trace on unchanged. */
#include <errno.h>
#include <regex.h>

#include "core/trace/remote.h"
#include "support/fuzz.h"

enum { TRACE = 3, TRACE_DIGITS = 32, PARENT = 36, LAST_FLAG_DIGIT = 54 };

#define IDS "-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}"

static bool is_valid(const char *text) {
  static regex_t grammar;
  if (grammar.re_nsub == 0) {
    CHECK(regcomp(&grammar,
                  "^[ \t]*(00" IDS "|([1-9a-e][0-9a-f]|0[1-9a-f]|f[0-9a-e])" IDS
                  "(-[^,]*)?)[ \t]*$",
                  REG_EXTENDED) == 0);
  }
  const char *value = text + strspn(text, " \t");
  return strlen(text) <= HITRACE__MAX_TRACEPARENT_SIZE &&
         regexec(&grammar, text, 0, NULL, 0) == 0 &&
         strspn(value + TRACE, "0") < TRACE_DIGITS &&
         strspn(value + PARENT, "0") < 16;
}

static long known_flags(const char *value) {
  return strtol((char[]){value[LAST_FLAG_DIGIT], '\0'}, NULL, 16) & 3;
}

void fuzz(struct input input) {
  /* A header's bytes can hold a NUL, and have none after them. */
  hitrace_context context;
  const bool joined = hitrace__traceparent_join(
      hitrace__text_at(input.bytes, input.size), &context);
  CHECK(joined == OH_HiTrace_IsIdValid(&context.id));

  char *text = take_string(&input);
  const int error = hitrace_traceparent_parse(text, &context);
  CHECK(error == (is_valid(text) ? 0 : -EINVAL));
  hitrace_context_restore(&context);
  char next[HITRACE_TRACEPARENT_SIZE];
  CHECK(hitrace_traceparent_format(next, sizeof next) == (error ? -ESRCH : 0));
  if (error == 0) {
    const char *value = text + strspn(text, " \t");
    CHECK(is_valid(next));
    CHECK(memcmp(next + TRACE, value + TRACE, TRACE_DIGITS) == 0);
    CHECK(known_flags(next) == known_flags(value));
  }
  free(text);
}

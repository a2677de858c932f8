#include "core/id/sampler.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>

#include "common/format.h"
#include "core/base/variables.h"
#include "core/base/warn.h"

/* Each rule comes twice: by itself, and only for chains that start here. */
#define SAMPLERS                                             \
  "always_on|always_off|traceidratio|parentbased_always_on|" \
  "parentbased_always_off|parentbased_traceidratio"
enum { ALWAYS_ON, ALWAYS_OFF, RATIO, PARENT_BASED };

/* OpenTelemetry compares the last 56 bits of a trace id with a threshold, so
 * that services with the same ratio keep the same traces. */
#define RANDOM_VALUES (UINT64_C(1) << 56)

static bool follows_parent;
static uint64_t threshold;

static double read_ratio(void) {
  static const char name[] = "OTEL_TRACES_SAMPLER_ARG";
  const struct hitrace__text text = hitrace__text_setting(name);
  /* The program's own locale may want a comma. */
  const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (plain == (locale_t)0) return 1;
  char *end = NULL;
  const double ratio = text.size != 0 ? strtod_l(text.data, &end, plain) : 1;
  freelocale(plain);
  if (text.size == 0 ||
      (end == text.data + text.size && ratio >= 0 && ratio <= 1)) {
    return ratio;
  }
  hitrace__warn("ignoring %s=%.*s: expected a number from 0 to 1, so using 1",
                name, (int)text.size, text.data);
  return 1;
}

static void read_sampler(void) {
  const int saved_errno = errno;
  const int sampler =
      hitrace__choice_setting("OTEL_TRACES_SAMPLER", SAMPLERS, PARENT_BASED);
  const int rule = sampler % PARENT_BASED;
  const double ratio = rule == RATIO ? read_ratio() : rule == ALWAYS_ON;
  follows_parent = sampler >= PARENT_BASED;
  threshold = RANDOM_VALUES - (uint64_t)(ratio * (double)RANDOM_VALUES);
  errno = saved_errno;
}

unsigned hitrace__outgoing_flags(const hitrace_context *context) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_sampler);
  const uint32_t bits = context->trace_bits;
  const uint64_t low = hitrace__trace_low(context->id.chainId, bits);
  /* A chain id of ours fills all its digits, and one made by hand need not. */
  unsigned random = low >= RANDOM_VALUES ? HITRACE__W3C_RANDOM : 0;
  if (bits & HITRACE__TRACE_JOINED) {
    const unsigned parent =
        (uint8_t)(bits >> HITRACE__TRACE_FLAGS_SHIFT) ^ HITRACE__W3C_SAMPLED;
    if (follows_parent) return parent;
    random = parent & HITRACE__W3C_RANDOM;
  }
  return random | (low % RANDOM_VALUES >= threshold ? HITRACE__W3C_SAMPLED : 0);
}

/* Any format fits the message's room, and without {public} the message does not
 * depend on the arguments. */
#include <wchar.h>

#include "core/log/log_format.h"
#include "support/fuzz.h"

/* A conversion takes at most three 8-byte slots, and a `*` takes one. */
enum { MAX_TAKERS = 16 };
#define FOUR(x) x, x, x, x
#define ENOUGH(x) FOUR(FOUR(FOUR(x)))

static size_t format_to(char *out, bool shows_private, const char *format,
                        ...) {
  va_list arguments;
  va_start(arguments, format);
  const size_t size =
      hitrace__format_masked(out, shows_private, format, arguments);
  va_end(arguments);
  CHECK(size < HITRACE__MESSAGE_ROOM);
  return size;
}

static void check(const char *format) {
  /* On our 64-bit targets, a pointer to one of these serves any conversion. */
  static const wchar_t secrets[][4] = {L"one", L"two"};
  char first[HITRACE__MESSAGE_ROOM];
  char second[HITRACE__MESSAGE_ROOM];
  format_to(first, true, format, ENOUGH(secrets[0]));
  const size_t size = format_to(first, false, format, ENOUGH(secrets[0]));
  if (strstr(format, "%{public}") != NULL) return;
  CHECK(format_to(second, false, format, ENOUGH(secrets[1])) == size);
  CHECK(memcmp(first, second, size) == 0);
}

void fuzz(struct input input) {
  char *format = take_string(&input);
  size_t takers = 0;
  for (const char *at = format; *at != '\0'; at++) {
    takers += *at == '%' || *at == '*';
  }
  if (takers <= MAX_TAKERS) check(format);
  free(format);
}

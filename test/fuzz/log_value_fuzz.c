/* A public value prints as printf prints it. A private one is masked, and the
 * value after either is still the right one. */
#include <errno.h>
#include <stdio.h>
#include <wchar.h>

#include "core/log/log_format.h"
#include "support/fuzz.h"

enum { MAX_AMOUNT = 5000, FORMAT_ROOM = 96 };

struct trial {
  char conversion[FORMAT_ROOM / 2]; /* what follows the `%` and its marker */
  int stars[2];
  size_t star_count;
};

static void check_message(const char *marker, const struct trial *trial,
                          const char *expected, va_list arguments) {
  char format[FORMAT_ROOM];
  (void)snprintf(format, sizeof format, "<%%%s%s>%%{public}s", marker,
                 trial->conversion);
  char message[HITRACE__MESSAGE_ROOM];
  errno = EPERM;
  const size_t size = hitrace__format_masked(message, false, format, arguments);
  CHECK(size == strlen(expected) && memcmp(message, expected, size) == 0);
}

static void compare(const struct trial *trial, ...) {
  va_list arguments;
  va_list copy;
  va_start(arguments, trial);
  va_copy(copy, arguments);
  char format[FORMAT_ROOM];
  (void)snprintf(format, sizeof format, "<%%%s>%%s", trial->conversion);
  char expected[HITRACE__MESSAGE_ROOM];
  errno = EPERM;
  /* It fails for a wide character that the locale does not have. */
  if (vsnprintf(expected, sizeof expected, format, copy) >= 0) {
    check_message("{public}", trial, expected, arguments);
  }
  check_message("", trial, "<<private>>next", arguments);
  va_end(copy);
  va_end(arguments);
}

#define COMPARE(trial, ...)                               \
  ((trial)->star_count == 0 ? compare(trial, __VA_ARGS__) \
   : (trial)->star_count == 1                             \
       ? compare(trial, (trial)->stars[0], __VA_ARGS__)   \
       : compare(trial, (trial)->stars[0], (trial)->stars[1], __VA_ARGS__))

/* Adds nothing, a number or a `*`. */
static char *add_amount(char *at, const char *start, struct trial *trial,
                        struct input *input) {
  const size_t form = take_choice(input, 3);
  const int amount = (int16_t)take_number(input, 2) % MAX_AMOUNT;
  if (form == 0) return at;
  at = stpcpy(at, start);
  if (form == 1) return at + sprintf(at, "%d", abs(amount));
  trial->stars[trial->star_count++] = amount;
  return stpcpy(at, "*");
}

void fuzz(struct input input) {
  static const char *const endings[] = {
      "d",  "i",  "u",  "o",  "x",   "X",   "hd", "hu", "hhd", "hhx",
      "ld", "lu", "lx", "zu", "lld", "llo", "zd", "td", "jd",  "ju",
      "f",  "F",  "e",  "E",  "g",   "G",   "a",  "A",  "lf",  "Lf",
      "Lg", "c",  "lc", "s",  "ls",  "p",   "m"};
  static const char flags[] = "-+ #0'";
  const char *ending = endings[take_choice(&input, COUNT(endings))];
  struct trial trial = {0};
  char *at = trial.conversion;
  for (size_t count = take_choice(&input, 8); count != 0; count--) {
    *at++ = flags[take_choice(&input, strlen(flags))];
  }
  at = add_amount(at, "", &trial, &input);
  stpcpy(add_amount(at, ".", &trial, &input), ending);

  const uint64_t bits = take_number(&input, sizeof bits);
  double real = 0;
  memcpy(&real, &bits, sizeof real);
  char *string = take_string(&input);
  const char letter = ending[strlen(ending) - 1];
  if (letter == 'm') {
    COMPARE(&trial, "next");
  } else if (letter == 's') {
    COMPARE(&trial, ending[0] == 'l' ? (void *)L"wide" : string, "next");
  } else if (letter == 'c') {
    COMPARE(&trial, (int)bits | 1, "next");
  } else if (ending[0] == 'L') {
    COMPARE(&trial, (long double)real, "next");
  } else if (strchr("fFeEgGaA", letter) != NULL) {
    COMPARE(&trial, real, "next");
  } else if (strchr("lztjp", ending[0]) != NULL) {
    COMPARE(&trial, bits, "next");
  } else {
    COMPARE(&trial, (int)bits, "next");
  }
  free(string);
}

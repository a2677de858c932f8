#include "core/log/log_format.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <wchar.h>

enum {
  CAPACITY = HITRACE__MESSAGE_ROOM - 1,
  /* Wider than this, a value's start is all that is kept anyway. */
  MAX_WIDTH = 2 * CAPACITY,
  MAX_FLAGS = 6,
  NO_PRECISION = -1,
  FROM_ARGUMENT = -2,
};

enum length { PLAIN, CHAR, SHORT, LONG, LONG_LONG, SIZE, MAX, LONG_DOUBLE };

enum kind {
  UNKNOWN,
  SIGNED,
  UNSIGNED,
  REAL,
  LONG_REAL,
  CHARACTER,
  WIDE_CHARACTER,
  STRING,
  WIDE_STRING,
  POINTER,
  ERROR_TEXT,
};

struct conversion {
  bool is_public;
  char flags[MAX_FLAGS + 1];
  int width;
  int precision;
  enum length length;
  char letter;
  enum kind kind;
};

union value {
  intmax_t integer;
  uintmax_t natural;
  double real;
  long double long_real;
  const void *pointer;
};

struct message {
  char *bytes;
  size_t size;
};

static void append(struct message *out, const char *bytes, size_t size) {
  if (size > CAPACITY - out->size) size = CAPACITY - out->size;
  memcpy(out->bytes + out->size, bytes, size);
  out->size += size;
}

static void append_string(struct message *out, const char *string) {
  append(out, string, strnlen(string, CAPACITY));
}

static inline bool skip(const char **at, const char *word) {
  const size_t size = strlen(word);
  if (**at != word[0] || strncmp(*at, word, size) != 0) return false;
  *at += size;
  return true;
}

static int clamp(long long number) {
  if (number < -MAX_WIDTH) return -MAX_WIDTH;
  return number > MAX_WIDTH ? MAX_WIDTH : (int)number;
}

static int parse_amount(const char **at) {
  if (skip(at, "*")) return FROM_ARGUMENT;
  int amount = 0;
  for (; **at >= '0' && **at <= '9'; ++*at) {
    amount = clamp(amount * 10 + (**at - '0'));
  }
  return amount;
}

static enum length parse_length(const char **at) {
  if (skip(at, "h")) return skip(at, "h") ? CHAR : SHORT;
  if (skip(at, "l")) return skip(at, "l") ? LONG_LONG : LONG;
  if (skip(at, "z") || skip(at, "t")) return SIZE;
  if (skip(at, "j")) return MAX;
  return skip(at, "L") ? LONG_DOUBLE : PLAIN;
}

static enum kind kind_of(char letter, enum length length) {
  if (letter == '\0') return UNKNOWN;
  if (strchr("diouxX", letter) != NULL && length != LONG_DOUBLE) {
    return letter == 'd' || letter == 'i' ? SIGNED : UNSIGNED;
  }
  const bool is_real = strchr("fFeEgGaA", letter) != NULL;
  if (length == LONG_DOUBLE) return is_real ? LONG_REAL : UNKNOWN;
  if (length != PLAIN && length != LONG) return UNKNOWN;
  if (is_real) return REAL;
  if (letter == 'c') return length == LONG ? WIDE_CHARACTER : CHARACTER;
  if (letter == 's') return length == LONG ? WIDE_STRING : STRING;
  if (length == LONG) return UNKNOWN;
  if (letter == 'p') return POINTER;
  return letter == 'm' ? ERROR_TEXT : UNKNOWN;
}

/* `at` is just past the `%`. Returns where the conversion ends. */
static const char *parse(const char *at, struct conversion *spec) {
  *spec = (struct conversion){.precision = NO_PRECISION};
  spec->is_public = skip(&at, "{public}");
  if (!spec->is_public) skip(&at, "{private}");
  for (size_t count = 0; *at != '\0' && strchr("-+ #0'", *at) != NULL; at++) {
    if (strchr(spec->flags, *at) == NULL) spec->flags[count++] = *at;
  }
  spec->width = parse_amount(&at);
  if (skip(&at, ".")) spec->precision = parse_amount(&at);
  spec->length = parse_length(&at);
  spec->letter = *at;
  spec->kind = kind_of(*at, spec->length);
  return at + 1;
}

/* NOLINTBEGIN(bugprone-branch-clone): the types differ on other targets. */
static uintmax_t take_integer(va_list *arguments, enum length length,
                              bool is_signed) {
#define TAKE(passed, signed_type, unsigned_type)                  \
  (is_signed ? (uintmax_t)(signed_type)va_arg(*arguments, passed) \
             : (uintmax_t)(unsigned_type)va_arg(*arguments, passed))
  switch (length) {
    case CHAR:
      return TAKE(int, signed char, unsigned char);
    case SHORT:
      return TAKE(int, short, unsigned short);
    case LONG:
      return TAKE(long, long, unsigned long);
    case LONG_LONG:
      return TAKE(long long, long long, unsigned long long);
    case SIZE:
      return TAKE(size_t, ptrdiff_t, size_t);
    case MAX:
      return TAKE(intmax_t, intmax_t, uintmax_t);
    default:
      return TAKE(int, int, unsigned);
  }
#undef TAKE
}

/* A masked value is taken too, so that each later one meets its own marker. */
static void take(va_list *arguments, struct conversion *spec,
                 union value *value) {
  if (spec->width == FROM_ARGUMENT) {
    spec->width = clamp(va_arg(*arguments, int));
  }
  if (spec->precision == FROM_ARGUMENT) {
    spec->precision = clamp(va_arg(*arguments, int));
  }
  if (spec->kind == SIGNED || spec->kind == UNSIGNED) {
    value->natural =
        take_integer(arguments, spec->length, spec->kind == SIGNED);
  } else if (spec->kind == CHARACTER || spec->kind == WIDE_CHARACTER) {
    value->integer = va_arg(*arguments, int);
  } else if (spec->kind == REAL) {
    value->real = va_arg(*arguments, double);
  } else if (spec->kind == LONG_REAL) {
    value->long_real = va_arg(*arguments, long double);
  } else if (spec->kind != ERROR_TEXT) {
    value->pointer = va_arg(*arguments, const void *);
  }
}
/* NOLINTEND(bugprone-branch-clone) */

static int print_value(char *at, size_t room, const struct conversion *spec,
                       const union value *value) {
  char format[sizeof "%*.*jd" + MAX_FLAGS];
  const bool is_integer = spec->kind == SIGNED || spec->kind == UNSIGNED;
  char *end = stpcpy(stpcpy(stpcpy(format, "%"), spec->flags), "*.*");
  if (is_integer) *end++ = 'j';
  if (spec->kind == LONG_REAL) *end++ = 'L';
  if (spec->kind == WIDE_CHARACTER || spec->kind == WIDE_STRING) *end++ = 'l';
  *end++ = spec->letter;
  *end = '\0';

#define PRINT(argument) \
  snprintf(at, room, format, spec->width, spec->precision, argument)
  if (is_integer) return PRINT(value->natural);
  if (spec->kind == REAL) return PRINT(value->real);
  if (spec->kind == LONG_REAL) return PRINT(value->long_real);
  if (spec->kind == CHARACTER) return PRINT((int)value->integer);
  if (spec->kind == WIDE_CHARACTER) return PRINT((wint_t)value->integer);
  return PRINT(value->pointer);
#undef PRINT
}

static void append_decimal(struct message *out, uintmax_t bits,
                           bool is_negative) {
  char digits[sizeof "-18446744073709551615"];
  char *const end = digits + sizeof digits;
  char *at = end;
  uintmax_t rest = is_negative ? -bits : bits;
  do {
    *--at = (char)('0' + rest % 10);
    rest /= 10;
  } while (rest != 0);
  if (is_negative) *--at = '-';
  append(out, at, (size_t)(end - at));
}

static void append_value(struct message *out, const struct conversion *spec,
                         const union value *value) {
  const bool is_bare =
      spec->flags[0] == '\0' && spec->width == 0 && spec->precision < 0;
  if ((spec->kind == STRING || spec->kind == WIDE_STRING) &&
      value->pointer == NULL) {
    append_string(out, "(null)");
  } else if (is_bare && spec->kind == STRING) {
    append_string(out, value->pointer);
  } else if (is_bare && (spec->kind == SIGNED || spec->letter == 'u')) {
    append_decimal(out, value->natural,
                   spec->kind == SIGNED && value->integer < 0);
  } else {
    const int saved_errno = errno; /* for a later %m */
    const size_t left = CAPACITY - out->size;
    const int size = print_value(out->bytes + out->size, left + 1, spec, value);
    if (size > 0) out->size += (size_t)size < left ? (size_t)size : left;
    errno = saved_errno;
  }
}

size_t hitrace__format_masked(char out[HITRACE__MESSAGE_ROOM],
                              bool shows_private, const char *format,
                              va_list arguments) {
  struct message message = {out, 0};
  va_list rest;
  va_copy(rest, arguments);
  const char *percent = NULL;
  while (message.size < CAPACITY && (percent = strchr(format, '%')) != NULL) {
    if (percent[1] == '%') {
      append(&message, format, (size_t)(percent - format) + 1);
      format = percent + 2;
      continue;
    }
    struct conversion spec;
    const char *const end = parse(percent + 1, &spec);
    /* To guess what it takes could pair a secret with a later {public}. */
    if (spec.kind == UNKNOWN) break;

    union value value = {0};
    take(&rest, &spec, &value);
    append(&message, format, (size_t)(percent - format));
    if (spec.is_public || shows_private) {
      append_value(&message, &spec, &value);
    } else {
      append_string(&message, "<private>");
    }
    format = end;
  }
  va_end(rest);
  append_string(&message, format);
  return message.size;
}

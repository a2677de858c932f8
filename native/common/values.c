#include "common/values.h"

#include <strings.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define SECOND UINT64_C(1000000000)

/* With a byte order mark, a no-break space and a zero-width space. */
static const char *const blanks[] = {
    " ", "\t", "\r", "\n", "\xef\xbb\xbf", "\xc2\xa0", "\xe2\x80\x8b"};

static const struct {
  const char *open, *close;
} quotes[] = {{"\"", "\""}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"‘", "’"}};

struct unit {
  const char *names;
  uint64_t size;
};

static const struct unit size_units[] = {
    {"b|byte|bytes", 1},
    {"k|kb|ki|kib", UINT64_C(1) << 10},
    {"m|mb|mi|mib", UINT64_C(1) << 20},
    {"g|gb|gi|gib", UINT64_C(1) << 30},
    {"t|tb|ti|tib", UINT64_C(1) << 40},
    {NULL, 0},
};

static const struct unit time_units[] = {
    {"ns", 1},
    {"us|µs|μs", SECOND / 1000000},
    {"ms|msec|millisecond|milliseconds", SECOND / 1000},
    {"s|sec|secs|second|seconds", SECOND},
    {"m|min|mins|minute|minutes", 60 * SECOND},
    {"h|hr|hour|hours", 3600 * SECOND},
    {"d|day|days", 86400 * SECOND},
    {NULL, 0},
};

static void skip(struct hitrace__text *text, size_t size) {
  text->data += size;
  text->size -= size;
}

static bool take(struct hitrace__text *text, const char *start) {
  const size_t size = strlen(start);
  if (text->size < size || memcmp(text->data, start, size) != 0) return false;
  skip(text, size);
  return true;
}

static bool take_blank(struct hitrace__text *text) {
  for (size_t i = 0; i < COUNT(blanks); i++) {
    if (take(text, blanks[i])) return true;
  }
  return false;
}

/* What comes before the last blanks and a comment. */
static struct hitrace__text before_comment(struct hitrace__text text) {
  struct hitrace__text kept = {text.data, 0};
  for (bool follows_blank = false; text.size != 0;) {
    if (follows_blank && text.data[0] == '#') break;
    follows_blank = take_blank(&text);
    if (follows_blank) continue;
    skip(&text, 1);
    kept.size = (size_t)(text.data - kept.data);
  }
  return kept;
}

/* Takes a quoted string off the start of `text`. */
static bool take_quoted(struct hitrace__text *text,
                        struct hitrace__text *inside) {
  for (size_t i = 0; i < COUNT(quotes); i++) {
    struct hitrace__text rest = *text;
    if (!take(&rest, quotes[i].open)) continue;
    const char *close =
        memmem(rest.data, rest.size, quotes[i].close, strlen(quotes[i].close));
    if (close == NULL) return false;
    *inside = hitrace__text_at(rest.data, (size_t)(close - rest.data));
    skip(&rest, inside->size + strlen(quotes[i].close));
    *text = rest;
    return true;
  }
  return false;
}

struct hitrace__text hitrace__tidy(struct hitrace__text typed) {
  while (take_blank(&typed)) continue;
  struct hitrace__text rest = typed;
  struct hitrace__text inside;
  if (take_quoted(&rest, &inside) && before_comment(rest).size == 0) {
    return inside;
  }
  /* NAME= # a comment */
  rest = typed;
  if (take(&rest, "#") && take_blank(&rest)) typed.size = 0;
  return before_comment(typed);
}

/* Only a text or a path keeps the blanks inside its quotes. */
static struct hitrace__text word_of(struct hitrace__text typed) {
  return hitrace__tidy(hitrace__tidy(typed));
}

static int find_word(struct hitrace__text word, const char *choices) {
  for (int index = 0; *choices != '\0'; index++) {
    const size_t size = strcspn(choices, "|");
    if (size == word.size && strncasecmp(word.data, choices, size) == 0) {
      return index;
    }
    choices += size + (choices[size] == '|');
  }
  return -1;
}

int hitrace__parse_choice(struct hitrace__text typed, const char *choices) {
  return find_word(word_of(typed), choices);
}

bool hitrace__parse_switch(struct hitrace__text typed, bool *out) {
  const struct hitrace__text word = word_of(typed);
  const bool is_on = find_word(word, "on|true|yes|1|enabled") >= 0;
  if (!is_on && find_word(word, "off|false|no|0|disabled|none") < 0) {
    return false;
  }
  *out = is_on;
  return true;
}

static bool starts_with_digit(struct hitrace__text text) {
  return text.size != 0 && text.data[0] >= '0' && text.data[0] <= '9';
}

/* Exact for every whole number of 64 bits, on x86-64 and arm64. */
typedef long double amount;

/* Appends the digits to `*number`, and returns how many there were. */
static size_t take_digits(struct hitrace__text *text, amount *number) {
  size_t count = 0;
  for (; starts_with_digit(*text); count++) {
    *number = *number * 10 + (text->data[0] - '0');
    skip(text, 1);
    struct hitrace__text rest = *text;
    if (take(&rest, "_") && starts_with_digit(rest)) *text = rest;
  }
  return count;
}

static bool store(amount number, uint64_t *out) {
  if (!(number <= (amount)UINT64_MAX)) return false;
  const uint64_t whole = (uint64_t)number;
  *out = whole + (number - (amount)whole >= 0.5L);
  return true;
}

bool hitrace__parse_integer(struct hitrace__text typed, uint64_t *out) {
  struct hitrace__text text = word_of(typed);
  amount number = 0;
  take(&text, "+");
  return take_digits(&text, &number) != 0 && text.size == 0 &&
         store(number, out);
}

static bool parse_quantity(struct hitrace__text typed, const struct unit *unit,
                           uint64_t bare_unit, uint64_t *out) {
  struct hitrace__text text = word_of(typed);
  amount number = 0;
  take(&text, "+");
  const size_t digits = take_digits(&text, &number);
  const size_t decimals = take(&text, ".") ? take_digits(&text, &number) : 0;
  if (digits + decimals == 0) return false;
  for (size_t i = 0; i < decimals; i++) number /= 10;
  while (take_blank(&text)) continue;

  if (text.size == 0) {
    /* In much of the world, 65.536 is a whole number. */
    return decimals != 3 && (bare_unit != 0 || number == 0) &&
           store(number * (amount)bare_unit, out);
  }
  while (unit->names != NULL && find_word(text, unit->names) < 0) unit++;
  return unit->names != NULL && store(number * (amount)unit->size, out);
}

bool hitrace__parse_size(struct hitrace__text typed, uint64_t bare_unit,
                         uint64_t *out) {
  return parse_quantity(typed, size_units, bare_unit, out);
}

bool hitrace__parse_duration(struct hitrace__text typed, uint64_t bare_unit,
                             uint64_t *out) {
  return parse_quantity(typed, time_units, bare_unit, out);
}

struct hitrace__text hitrace__list_of(struct hitrace__text typed) {
  const struct hitrace__text list = hitrace__tidy(typed);
  /* Brackets are JSON's or YAML's, unless they hold an IPv6 address. */
  const bool has_brackets = list.size >= 2 && list.data[0] == '[' &&
                            list.data[list.size - 1] == ']' &&
                            memchr(list.data, ':', list.size) == NULL;
  return has_brackets ? hitrace__text_at(list.data + 1, list.size - 2) : list;
}

static bool take_separator(struct hitrace__text *text) {
  return take(text, ",") || take(text, ";") || take_blank(text);
}

bool hitrace__next_item(struct hitrace__text *rest,
                        struct hitrace__text *item) {
  while (take_separator(rest)) continue;
  if (rest->size == 0) return false;
  if (take_quoted(rest, item)) return true;
  *item = hitrace__text_at(rest->data, 0);
  for (; rest->size != 0 && !take_separator(rest); item->size++) skip(rest, 1);
  return true;
}

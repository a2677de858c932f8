#include "cli/option_values.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "common/values.h"

enum { NS_PER_S = 1000000000 };

/* The value without its quotes and blanks, or "" if it is too long for any. */
static struct hitrace__words tidied(const char *typed) {
  const struct hitrace__text text = hitrace__tidy(hitrace__text_of(typed));
  struct hitrace__words copy = {""};
  if (text.size < sizeof copy.text) memcpy(copy.text, text.data, text.size);
  return copy;
}

int hitrace__duration_option(const struct hitrace__call *call, const char *name,
                             uint64_t *ns) {
  const char *typed = hitrace__value_of(call, name);
  if (typed == NULL ||
      hitrace__parse_duration(hitrace__text_of(typed), 0, ns)) {
    return 0;
  }
  return hitrace__misuse(
      call, "--%s takes a time with its unit, such as 250ms or 5s, not \"%s\"",
      name, typed);
}

static const char *take_fraction(const char *text, int64_t *ns) {
  if (*text != '.' && *text != ',') return text;
  int64_t unit = NS_PER_S;
  while (isdigit((unsigned char)*++text)) *ns += (*text - '0') * (unit /= 10);
  return text;
}

static const char *take_half_of_day(const char *text, int *hour) {
  const bool is_late = strncasecmp(text, "PM", 2) == 0;
  if ((!is_late && strncasecmp(text, "AM", 2) != 0) || *hour > 12) return text;
  *hour = *hour % 12 + (is_late ? 12 : 0);
  return text + 2 + strspn(text + 2, " ");
}

/* "Z", "UTC", "+01", "GMT+0100" or "+01:00", in seconds east of Greenwich. */
static bool parse_zone(const char *text, long *offset) {
  struct tm zone = {0};
  *offset = 0;
  if (strncasecmp(text, "UTC", 3) == 0 || strncasecmp(text, "GMT", 3) == 0) {
    text += 3;
  }
  if (*text == '\0' || strcasecmp(text, "Z") == 0) return true;
  if (*text != '+' && *text != '-') return false;
  const char *rest = strptime(text + 1, "%H", &zone);
  if (rest != NULL && *rest != '\0') {
    rest = strptime(rest + (*rest == ':'), "%M", &zone);
  }
  *offset = (*text == '-' ? -60L : 60L) * (60 * zone.tm_hour + zone.tm_min);
  return rest != NULL && *rest == '\0';
}

/* "2030-01-31T14:05", with seconds, their fraction and a zone if it likes. */
static bool parse_date(const char *text, int64_t *unix_ns) {
  struct tm parts = {.tm_isdst = -1};
  int64_t fraction_ns = 0;
  text = strptime(text, "%Y-%m-%d", &parts);
  if (text == NULL || *text == '\0' || strchr("Tt ", *text) == NULL)
    return false;
  const char *clock = text + 1;
  text = strptime(clock, "%H:%M", &parts);
  if (text == NULL && strncmp(clock, "24:00", 5) == 0) {
    parts.tm_hour = 24;
    text = clock + 5;
  }
  if (text != NULL && *text == ':') text = strptime(text, ":%S", &parts);
  if (text == NULL) return false;
  text = take_fraction(text, &fraction_ns);
  text = take_half_of_day(text + strspn(text, " "), &parts.tm_hour);
  long offset = 0;
  if (*text != '\0' && !parse_zone(text, &offset)) return false;
  const int64_t seconds =
      *text != '\0' ? timegm(&parts) - offset : mktime(&parts);
  if (llabs(seconds) < INT64_MAX / NS_PER_S) {
    *unix_ns = seconds * NS_PER_S + fraction_ns;
  } else {
    *unix_ns = seconds < 0 ? INT64_MIN : INT64_MAX;
  }
  return true;
}

int hitrace__time_option(const struct hitrace__call *call, const char *name,
                         struct hitrace__typed_time *time) {
  const char *typed = hitrace__value_of(call, name);
  if (typed == NULL) return 0;
  uint64_t ns = 0;
  time->is_given = true;
  time->is_date = !hitrace__parse_duration(hitrace__text_of(typed), 0, &ns);
  time->ns = ns < INT64_MAX ? (int64_t)ns : INT64_MAX;
  if (!time->is_date || parse_date(tidied(typed).text, &time->ns)) return 0;
  return hitrace__misuse(call,
                         "--%s takes a time such as 1.5s, 200ms or "
                         "2030-01-31T14:05:00, not \"%s\"",
                         name, typed);
}

int hitrace__percentage_option(const struct hitrace__call *call,
                               const char *name, double *share) {
  const char *typed = hitrace__value_of(call, name);
  if (typed == NULL) return 0;
  const struct hitrace__words plain = tidied(typed);
  char *rest = NULL;
  const double percent = strtod(plain.text, &rest);
  /* A bare 0.2 could mean 20% as well as 0.2%. */
  if (rest != plain.text && strcmp(rest + strspn(rest, " "), "%") == 0 &&
      percent >= 0) {
    *share = percent / 100;
    return 0;
  }
  return hitrace__misuse(
      call, "--%s takes a percentage with its sign, such as 20%%, not \"%s\"",
      name, typed);
}

int hitrace__query_of(const struct hitrace__call *call,
                      struct hitrace__query *query) {
  for (size_t at = 0; at < call->given_count; at++) {
    const char *name = call->given[at].option->name;
    const char *value = call->given[at].value;
    const char *fault = NULL;
    if (strcmp(name, "name") == 0) fault = hitrace__query_name(query, value);
    if (strcmp(name, "where") == 0) fault = hitrace__query_where(query, value);
    if (fault != NULL) {
      return hitrace__misuse(call, "--%s '%s': %s", name, value, fault);
    }
  }
  query->failed = hitrace__value_of(call, "failed") != NULL;
  query->by_duration = hitrace__value_of(call, "slower-than") != NULL;
  return hitrace__duration_option(call, "slower-than", &query->slower_than_ns);
}

int hitrace__id_in(const struct hitrace__call *call, const char *text,
                   struct hitrace__typed_id *id) {
  *id = hitrace__find_typed_id(text);
  if (id->digits[0] != '\0') return 0;
  if (id->is_ambiguous) {
    return hitrace__misuse(call, "\"%s\" has several ids; give the chain's",
                           text);
  }
  return hitrace__misuse(
      call,
      "\"%s\" is not a chain id; give its hex digits or the first few, a log "
      "line's [chain span parent], a trace id or a traceparent",
      text);
}

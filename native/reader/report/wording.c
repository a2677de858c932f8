#include "reader/report/wording.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "reader/analysis/title.h"

enum { NS_PER_MS = 1000000, NS_PER_S = 1000000000 };

__attribute__((format(printf, 1, 2))) static struct hitrace__words words_of(
    const char *format, ...) {
  struct hitrace__words words;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(words.text, sizeof words.text, format, arguments);
  va_end(arguments);
  return words;
}

struct hitrace__words hitrace__grouped(uint64_t count) {
  if (count < 1000) return words_of("%" PRIu64, count);
  return words_of("%s,%03" PRIu64, hitrace__grouped(count / 1000).text,
                  count % 1000);
}

struct hitrace__words hitrace__counted(uint64_t count, const char *noun,
                                       const char *plural) {
  return words_of("%s %s%s", hitrace__grouped(count).text,
                  count != 1 && plural != NULL ? plural : noun,
                  count != 1 && plural == NULL ? "s" : "");
}

struct hitrace__words hitrace__duration(uint64_t ns) {
  static const struct {
    const char *name;
    double size, limit; /* where the next unit takes over */
  } units[] = {
      {"µs", 1e3, 1e6},      {"ms", 1e6, 1e9},    {"s", 1e9, 600e9},
      {"min", 60e9, 7200e9}, {"h", 3600e9, 1e30},
  };
  if (ns < 1000) return words_of("%" PRIu64 " ns", ns);
  uint64_t scale = 1;
  while (ns / scale >= 1000) scale *= 10;
  const uint64_t digits = ns / scale + (ns % scale >= scale / 2);
  const double rounded = (double)digits * (double)scale;
  size_t at = 0;
  while (rounded >= units[at].limit) at++;
  const double amount = rounded / units[at].size;
  return words_of("%.*f %s", amount < 10 ? 2 : amount < 100, amount,
                  units[at].name);
}

struct hitrace__words hitrace__share(uint64_t part, uint64_t whole) {
  const double percent = 100 * (double)part / (double)(whole != 0 ? whole : 1);
  return words_of("%.0f%%", percent + 1e-9); /* a half goes up */
}

int64_t hitrace__unix_ns(const struct hitrace__reader *reader,
                         int64_t time_ns) {
  /* Unsigned, as the times of a damaged file can overflow. */
  return (int64_t)((uint64_t)time_ns +
                   (uint64_t)hitrace__reader_overview(reader).wall_offset_ns);
}

static struct hitrace__words time_in(struct tm *(*split)(const time_t *,
                                                         struct tm *),
                                     const char *layout, int64_t unix_ns,
                                     const char *zone) {
  const int64_t fraction = (unix_ns % NS_PER_S + NS_PER_S) % NS_PER_S;
  const time_t seconds = unix_ns / NS_PER_S - (unix_ns % NS_PER_S < 0);
  struct hitrace__words date = {""};
  struct tm parts;
  if (split(&seconds, &parts) == NULL) return date;
  (void)strftime(date.text, sizeof date.text, layout, &parts);
  return words_of("%s.%03d%s", date.text, (int)(fraction / NS_PER_MS), zone);
}

struct hitrace__words hitrace__clock_time(int64_t unix_ns) {
  return time_in(localtime_r, "%F %T", unix_ns, "");
}

struct hitrace__words hitrace__iso_time(int64_t unix_ns) {
  return time_in(gmtime_r, "%FT%T", unix_ns, "Z");
}

struct hitrace__words hitrace__chain_digits(uint64_t chain) {
  return words_of("%0*" PRIx64, HITRACE__CHAIN_DIGITS, chain);
}

void hitrace__put_title(struct hitrace__output *out, struct hitrace__text name,
                        struct hitrace__text path) {
  struct hitrace__title room;
  const struct hitrace__text title = name.size != 0
                                         ? hitrace__title_of(name, path, &room)
                                         : hitrace__text_of("(no name)");
  hitrace__put_bytes(out, title.data, title.size);
}

struct hitrace__losses hitrace__losses_of(
    const struct hitrace__source *source) {
  struct hitrace__losses losses = {0};
  if (source->state == HITRACE__SOURCE_FAILED) {
    losses.phrases[losses.count++] =
        words_of("stopped recording early: %s", strerror(source->error));
  }
  if (source->lost_a_child) {
    losses.phrases[losses.count++] = words_of(
        "forked a child that could not write here; give its user the "
        "directory");
  }
  if (source->dropped != 0) {
    losses.phrases[losses.count++] =
        words_of("dropped %s for lack of room",
                 hitrace__counted(source->dropped, "event", NULL).text);
  }
  if (source->overwritten != 0) {
    losses.phrases[losses.count++] =
        words_of("overwrote its oldest %s",
                 hitrace__counted(source->overwritten, "event", NULL).text);
  }
  return losses;
}

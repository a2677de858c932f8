/* How recorded numbers and names are put into words. */
#ifndef HITRACE_READER_WORDING_H
#define HITRACE_READER_WORDING_H

#include "reader/stream/reader.h"

/* A short phrase, returned by value. Its `text` lasts to the end of the
 * statement, as in printf("%s", hitrace__duration(ns).text). */
struct hitrace__words {
  char text[96];
};

/* "1,200". */
struct hitrace__words hitrace__grouped(uint64_t count);
/* "1,200 events". With no `plural`, it adds an s. */
struct hitrace__words hitrace__counted(uint64_t count, const char *noun,
                                       const char *plural);
/* With three digits, as in "4.20 ms". */
struct hitrace__words hitrace__duration(uint64_t ns);
/* "45%". */
struct hitrace__words hitrace__share(uint64_t part, uint64_t whole);
/* Turns a time on the reader's timeline into one for the next two. */
int64_t hitrace__unix_ns(const struct hitrace__reader *reader, int64_t time_ns);
/* "2030-01-31 14:05:00.250", in local time. */
struct hitrace__words hitrace__clock_time(int64_t unix_ns);
/* "2030-01-31T13:05:00.250Z". */
struct hitrace__words hitrace__iso_time(int64_t unix_ns);
/* Its 15 hex digits. */
struct hitrace__words hitrace__chain_digits(uint64_t chain);

/* Writes, unescaped, what to call a slice or a chain. It is never empty. */
void hitrace__put_title(struct hitrace__output *out, struct hitrace__text name,
                        struct hitrace__text path);

/* What a file's recorder could not keep, each to follow the process's name. */
struct hitrace__losses {
  struct hitrace__words phrases[4];
  size_t count;
};

struct hitrace__losses hitrace__losses_of(const struct hitrace__source *source);

#endif

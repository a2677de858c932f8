/* A command, its options, and one call of it as the user typed it.
 *
 * A function in this folder that returns an int returns an exit status. If that
 * is not 0, it has already said why. */
#ifndef HITRACE_CLI_CALL_H
#define HITRACE_CLI_CALL_H

#include "reader/report/layout/terminal.h"

enum { HITRACE__EXIT_FAILED = 1, HITRACE__EXIT_MISUSE = 2 };

/* Lists of these end with one that has no name. */
struct hitrace__option {
  const char *name;
  char letter;       /* or 0 */
  const char *value; /* what help calls it, such as FILE; NULL for a switch */
  const char *help;
};

static inline bool hitrace__is_among(const struct hitrace__option *option,
                                     const struct hitrace__option *list) {
  while (list->name != NULL && list != option) list++;
  return list == option;
}

struct hitrace__call;

struct hitrace__command {
  const char *name;
  const char *summary; /* one line for `hitrace --help` */
  const char *usage;
  const char *details; /* ends its help; can be NULL */
  /* Lists, up to the first NULL. Commands share some. */
  const struct hitrace__option *options[4];
  /* Its options end at the first other word, where the user's program begins.
   */
  bool takes_program;
  /* NULL if only the npm package can do it. */
  int (*run)(struct hitrace__call *call);
};

/* What differs between the C program and the npm package. */
struct hitrace__installation {
  const char *version;
  const char *include_dir, *library_dir;
  const char *preload; /* the file of `hitrace/register`, or NULL */
};

struct hitrace__given {
  const struct hitrace__option *option;
  const char *value; /* "" for a switch */
};

/* It points into the words that it was parsed from. */
struct hitrace__call {
  const struct hitrace__installation *installation;
  const struct hitrace__command *command;
  struct hitrace__given *given;
  size_t given_count;
  const char **words; /* those that are no options, and then NULL */
  size_t word_count;
  struct hitrace__terminal terminal; /* for stdout */
};

/* The option's last value, or NULL if it was not given. */
const char *hitrace__value_of(const struct hitrace__call *call,
                              const char *name);

/* Says what is wrong with the command line, and where to find help. */
HITRACE__PRINTF(2)
int hitrace__misuse(const struct hitrace__call *call, const char *format, ...);

/* Takes the options and other words of `call->command` from `args`. */
int hitrace__parse_options(struct hitrace__call *call, const char *const *args,
                           size_t count);

void hitrace__call_free(struct hitrace__call *call);

/* Every command has this one. */
extern const struct hitrace__option hitrace__help_option;

#endif

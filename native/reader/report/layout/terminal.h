/* Lines that fit a terminal. Every text is escaped here. */
#ifndef HITRACE_READER_TERMINAL_H
#define HITRACE_READER_TERMINAL_H

#include "reader/base/array.h"
#include "reader/report/wording.h"

#define HITRACE__PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

/* Each is its number in an escape sequence. */
enum hitrace__style {
  HITRACE__PLAIN = 0,
  HITRACE__BOLD = 1,
  HITRACE__DIM = 2,
  HITRACE__RED = 31,
  HITRACE__YELLOW = 33,
  HITRACE__CYAN = 36,
};

/* Between two columns, and before what stands under a heading. */
enum { HITRACE__GAP = 2 };

/* Set `width` and `colors`, and zero the rest. */
struct hitrace__terminal {
  int width;
  bool colors;
  struct hitrace__output out;
  struct hitrace__array phrases; /* the strings that it gave out */
};

void hitrace__terminal_free(struct hitrace__terminal *terminal);

/* These give printable strings that last as long as the terminal. */
HITRACE__PRINTF(2)
const char *hitrace__phrase(struct hitrace__terminal *terminal,
                            const char *format, ...);
const char *hitrace__shown(struct hitrace__terminal *terminal,
                           struct hitrace__text text);
/* It frees and empties `raw`. */
const char *hitrace__shown_output(struct hitrace__terminal *terminal,
                                  struct hitrace__output *raw);
/* As hitrace__put_title has it. */
const char *hitrace__shown_title(struct hitrace__terminal *terminal,
                                 struct hitrace__text name,
                                 struct hitrace__text path);
/* The words as a shell needs them, for commands that we suggest. */
const char *hitrace__shell_words(struct hitrace__terminal *terminal,
                                 const char *const *words, size_t count);

/* The next three take printable strings, and add to the current line. */
void hitrace__paint(struct hitrace__terminal *terminal,
                    enum hitrace__style style, const char *text);
/* Cuts or pads to exactly `width` columns. */
void hitrace__paint_left(struct hitrace__terminal *terminal,
                         enum hitrace__style style, const char *text,
                         int width);
void hitrace__paint_right(struct hitrace__terminal *terminal,
                          enum hitrace__style style, const char *text,
                          int width);
void hitrace__skip_columns(struct hitrace__terminal *terminal, int count);
/* Drops the blanks at the end of the line. */
void hitrace__end_line(struct hitrace__terminal *terminal);

/* Paints as much of `text` as fits, breaking at a space if there is one in the
 * second half, and ends the line. Returns the rest, or NULL after the last. */
const char *hitrace__wrap_line(struct hitrace__terminal *terminal,
                               enum hitrace__style style, const char *text,
                               int width);

HITRACE__PRINTF(4)
void hitrace__paragraph(struct hitrace__terminal *terminal,
                        enum hitrace__style style, int indent,
                        const char *format, ...);
void hitrace__heading(struct hitrace__terminal *terminal, const char *title,
                      const char *note);
/* A line of `hitrace` and then `words`. It is never cut or wrapped, so that it
 * can be pasted. */
void hitrace__suggest(struct hitrace__terminal *terminal, const char *words);

#endif

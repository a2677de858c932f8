#include "reader/report/layout/terminal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "reader/base/escape.h"
#include "reader/report/layout/columns.h"

void hitrace__terminal_free(struct hitrace__terminal *terminal) {
  char **phrases = terminal->phrases.items;
  for (size_t at = 0; at < terminal->phrases.count; at++) free(phrases[at]);
  free(phrases);
  free(terminal->out.data);
}

const char *hitrace__shown(struct hitrace__terminal *terminal,
                           struct hitrace__text text) {
  if (text.size == 0) return "";
  struct hitrace__output line = {0};
  hitrace__put_line(&line, text);
  hitrace__put_char(&line, '\0');
  char *copy = line.failed ? NULL : strdup(line.data);
  free(line.data);
  char **place =
      copy != NULL ? hitrace__array_push(&terminal->phrases, sizeof copy) : 0;
  if (place != NULL) return *place = copy;
  free(copy);
  terminal->out.failed = true;
  return "";
}

const char *hitrace__shown_output(struct hitrace__terminal *terminal,
                                  struct hitrace__output *raw) {
  const char *shown =
      hitrace__shown(terminal, (struct hitrace__text){raw->data, raw->size});
  terminal->out.failed |= raw->failed;
  free(raw->data);
  *raw = (struct hitrace__output){0};
  return shown;
}

static const char *phrase_of(struct hitrace__terminal *terminal,
                             const char *format, va_list arguments) {
  struct hitrace__output raw = {0};
  const int size = vasprintf(&raw.data, format, arguments);
  if (size < 0) raw = (struct hitrace__output){.failed = true};
  if (size > 0) raw.size = (size_t)size;
  return hitrace__shown_output(terminal, &raw);
}

const char *hitrace__phrase(struct hitrace__terminal *terminal,
                            const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *phrase = phrase_of(terminal, format, arguments);
  va_end(arguments);
  return phrase;
}

const char *hitrace__shown_title(struct hitrace__terminal *terminal,
                                 struct hitrace__text name,
                                 struct hitrace__text path) {
  struct hitrace__output raw = {0};
  hitrace__put_title(&raw, name, path);
  return hitrace__shown_output(terminal, &raw);
}

const char *hitrace__shell_words(struct hitrace__terminal *terminal,
                                 const char *const *words, size_t count) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./"
      "-";
  struct hitrace__output raw = {0};
  for (size_t at = 0; at < count; at++) {
    const char *word = words[at];
    const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";
    if (at != 0) hitrace__put_char(&raw, ' ');
    hitrace__put(&raw, quote);
    for (; *word != '\0'; word++) {
      if (*word == '\'') hitrace__put(&raw, "'\\'");
      hitrace__put_char(&raw, *word);
    }
    hitrace__put(&raw, quote);
  }
  return hitrace__shown_output(terminal, &raw);
}

static void paint_bytes(struct hitrace__terminal *terminal,
                        enum hitrace__style style, const char *text,
                        size_t size) {
  struct hitrace__output *out = &terminal->out;
  const bool colored = terminal->colors && style != HITRACE__PLAIN &&
                       size != 0 && strspn(text, " ") < size;
  if (colored) {
    hitrace__put(out, "\x1b[");
    hitrace__put_uint(out, style);
    hitrace__put_char(out, 'm');
  }
  hitrace__put_bytes(out, text, size);
  if (colored) hitrace__put(out, "\x1b[0m");
}

void hitrace__paint(struct hitrace__terminal *terminal,
                    enum hitrace__style style, const char *text) {
  paint_bytes(terminal, style, text, strlen(text));
}

void hitrace__skip_columns(struct hitrace__terminal *terminal, int count) {
  while (count-- > 0) hitrace__put_char(&terminal->out, ' ');
}

void hitrace__paint_left(struct hitrace__terminal *terminal,
                         enum hitrace__style style, const char *text,
                         int width) {
  struct hitrace__output cut = {0};
  const int used = hitrace__put_shortened(&cut, text, width);
  hitrace__put_char(&cut, '\0');
  if (!cut.failed) hitrace__paint(terminal, style, cut.data);
  terminal->out.failed |= cut.failed;
  free(cut.data);
  hitrace__skip_columns(terminal, width - used);
}

void hitrace__paint_right(struct hitrace__terminal *terminal,
                          enum hitrace__style style, const char *text,
                          int width) {
  const int used = hitrace__width_of(text);
  hitrace__skip_columns(terminal, width - used);
  hitrace__paint_left(terminal, style, text, used < width ? used : width);
}

void hitrace__end_line(struct hitrace__terminal *terminal) {
  struct hitrace__output *out = &terminal->out;
  while (out->size != 0 && out->data[out->size - 1] == ' ') out->size--;
  hitrace__put_char(out, '\n');
}

const char *hitrace__wrap_line(struct hitrace__terminal *terminal,
                               enum hitrace__style style, const char *text,
                               int width) {
  /* A line must hold a wide character, or the text would never end. */
  const size_t fits = hitrace__fitting_size(text, width < 2 ? 2 : width);
  const char *space = text[fits] != '\0' ? memrchr(text, ' ', fits + 1) : NULL;
  const bool at_space = space != NULL && (size_t)(space - text) > fits / 2;
  paint_bytes(terminal, style, text, at_space ? (size_t)(space - text) : fits);
  hitrace__end_line(terminal);
  if (text[fits] == '\0') return NULL;
  return at_space ? space + 1 : text + fits;
}

void hitrace__paragraph(struct hitrace__terminal *terminal,
                        enum hitrace__style style, int indent,
                        const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *rest = phrase_of(terminal, format, arguments);
  va_end(arguments);
  while (rest != NULL) {
    hitrace__skip_columns(terminal, indent);
    rest = hitrace__wrap_line(terminal, style, rest, terminal->width - indent);
  }
}

void hitrace__heading(struct hitrace__terminal *terminal, const char *title,
                      const char *note) {
  const int used = hitrace__width_of(title);
  hitrace__end_line(terminal);
  hitrace__paint_left(terminal, HITRACE__BOLD, title,
                      used < terminal->width ? used : terminal->width);
  hitrace__skip_columns(terminal, HITRACE__GAP);
  hitrace__paint_left(terminal, HITRACE__DIM, note,
                      terminal->width - used - HITRACE__GAP);
  hitrace__end_line(terminal);
}

void hitrace__suggest(struct hitrace__terminal *terminal, const char *words) {
  hitrace__skip_columns(terminal, HITRACE__GAP);
  hitrace__paint(terminal, HITRACE__CYAN,
                 hitrace__phrase(terminal, "hitrace %s", words));
  hitrace__end_line(terminal);
}

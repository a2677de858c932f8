/* A position is lines of hex numbers:
 *
 *   hitrace-position 1
 *   f FILE_KEY CLOSED EVENTS_READ MISSED
 *   w FILE_KEY WRITER SEQUENCE OFFSET
 */
#include <unistd.h>

#include "reader/stream/reader.h"
#include "reader/stream/state.h"

#define FIRST_LINE "hitrace-position 1\n"

enum { LINE_NUMBERS = 4, MAX_HEX_DIGITS = 16 };

static bool take_prefix(struct hitrace__text *text, const char *prefix) {
  const size_t size = strlen(prefix);
  if (text->size < size || memcmp(text->data, prefix, size) != 0) return false;
  text->data += size;
  text->size -= size;
  return true;
}

static bool take_number(struct hitrace__text *text, uint64_t *number) {
  static const char digits[] = "0123456789abcdef";
  if (!take_prefix(text, " ")) return false;
  size_t size = 0;
  for (*number = 0; size < text->size && size < MAX_HEX_DIGITS; size++) {
    const char *digit = memchr(digits, text->data[size], sizeof digits - 1);
    if (digit == NULL) break;
    *number = *number << 4 | (uint64_t)(digit - digits);
  }
  text->data += size;
  text->size -= size;
  return size != 0;
}

bool hitrace__parse_position(struct hitrace__reader *reader,
                             struct hitrace__text position) {
  hitrace__map_init(&reader->saved_files, sizeof(uint64_t[LINE_NUMBERS]));
  hitrace__map_init(&reader->saved_writers, sizeof(uint64_t[LINE_NUMBERS]));
  if (position.size != 0 && !take_prefix(&position, FIRST_LINE)) return false;
  while (position.size != 0) {
    const bool is_file = take_prefix(&position, "f");
    if (!is_file && !take_prefix(&position, "w")) return false;
    uint64_t line[LINE_NUMBERS];
    for (size_t i = 0; i < LINE_NUMBERS; i++) {
      if (!take_number(&position, &line[i])) return false;
    }
    if (!take_prefix(&position, "\n")) return false;
    void *saved =
        is_file ? hitrace__map_put(&reader->saved_files, line[0], 0)
                : hitrace__map_put(&reader->saved_writers, line[0], line[1]);
    if (hitrace__need(reader, saved) != NULL) memcpy(saved, line, sizeof line);
  }
  return true;
}

void hitrace__resume_file(const struct hitrace__reader *reader,
                          struct file *file) {
  const uint64_t *line =
      hitrace__map_get(&reader->saved_files, file->info.key, 0);
  if (line == NULL) return;
  file->closed_before = line[1] != 0;
  file->read_before = line[2];
  file->info.missed = line[3];
}

void hitrace__resume_writer(const struct hitrace__reader *reader,
                            struct writer *writer) {
  const uint64_t *line = hitrace__map_get(
      &reader->saved_writers, writer->file->info.key, writer->number);
  if (line != NULL) writer->passed = (struct place){line[2], (uint32_t)line[3]};
}

static void put_line(struct hitrace__output *out, char kind,
                     const uint64_t line[LINE_NUMBERS]) {
  hitrace__put_char(out, kind);
  for (size_t i = 0; i < LINE_NUMBERS; i++) {
    hitrace__put_char(out, ' ');
    hitrace__put_hex(out, line[i], 0);
  }
  hitrace__put_char(out, '\n');
}

static void save_file(const struct file *file, struct hitrace__output *out) {
  const bool closed = file->closed || file->closed_before;
  if (closed && access(file->info.path, F_OK) != 0) return;
  const uint64_t key = file->info.key;
  put_line(out, 'f',
           (uint64_t[]){key, closed, file->read_before + file->read_new,
                        file->info.missed});
  size_t cursor = 0;
  struct writer **entry = NULL;
  while (!closed &&
         (entry = hitrace__map_next(&file->writers, &cursor, NULL))) {
    const struct place passed = (*entry)->passed;
    put_line(
        out, 'w',
        (uint64_t[]){key, (*entry)->number, passed.sequence, passed.offset});
  }
}

void hitrace__reader_save(const struct hitrace__reader *reader,
                          struct hitrace__output *out) {
  hitrace__put(out, FIRST_LINE);
  for (size_t i = 0; i < reader->files.count; i++) {
    save_file(hitrace__file_at(reader, i), out);
  }
}

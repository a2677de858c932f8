/* A growing buffer that an export fills and its caller drains. */
#ifndef HITRACE_READER_OUTPUT_H
#define HITRACE_READER_OUTPUT_H

#include "common/text.h"

/* Zero is empty. Set `size` to 0 to drain it, and free() `data` at the end. */
struct hitrace__output {
  char *data;
  size_t size;
  size_t capacity;
  /* Memory ran out and something is missing. Check it once, at the end. */
  bool failed;
};

bool hitrace__output_grow(struct hitrace__output *out, size_t extra);

/* Returns room for `size` bytes, or NULL. Add what you use to `out->size`. */
static inline char *hitrace__output_room(struct hitrace__output *out,
                                         size_t size) {
  if (out->capacity - out->size <= size && !hitrace__output_grow(out, size)) {
    return NULL;
  }
  return out->data + out->size;
}

static inline void hitrace__put_bytes(struct hitrace__output *out,
                                      const void *bytes, size_t size) {
  char *room = hitrace__output_room(out, size);
  if (room == NULL || size == 0) return;
  memcpy(room, bytes, size);
  out->size += size;
}

/* For our own strings. Recorded text goes through escape.h. */
static inline void hitrace__put(struct hitrace__output *out,
                                const char *string) {
  hitrace__put_bytes(out, string, strlen(string));
}

static inline void hitrace__put_char(struct hitrace__output *out, char byte) {
  hitrace__put_bytes(out, &byte, 1);
}

void hitrace__put_uint(struct hitrace__output *out, uint64_t value);
void hitrace__put_int(struct hitrace__output *out, int64_t value);
/* Right-aligned in at least `width` columns. */
void hitrace__put_padded(struct hitrace__output *out, uint64_t value,
                         size_t width, char padding);
/* Lower case, with at least `width` digits. */
void hitrace__put_hex(struct hitrace__output *out, uint64_t value,
                      size_t width);
/* Digits that read back as `value`, or NaN, Infinity or -Infinity. */
void hitrace__put_double(struct hitrace__output *out, double value);
/* Adds blanks until what was written since size `start` is `width` bytes. */
void hitrace__pad_from(struct hitrace__output *out, size_t start, size_t width);

#endif

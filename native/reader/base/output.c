#include "reader/base/output.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 256, MAX_DIGITS = 20 };

bool hitrace__output_grow(struct hitrace__output *out, size_t extra) {
  const size_t capacity = (out->size + extra) * 2 + FIRST_CAPACITY;
  char *data = realloc(out->data, capacity);
  if (data == NULL) {
    out->failed = true;
    return false;
  }
  out->data = data;
  out->capacity = capacity;
  return true;
}

static inline size_t bit_count(uint64_t value) {
  return 64 - (size_t)__builtin_clzll(value | 1);
}

static inline size_t decimal_size(uint64_t value) {
  size_t size = 1;
  for (uint64_t limit = 10; size < MAX_DIGITS && value >= limit; limit *= 10) {
    size++;
  }
  return size;
}

void hitrace__put_padded(struct hitrace__output *out, uint64_t value,
                         size_t width, char padding) {
  size_t size = decimal_size(value);
  if (size < width) size = width;
  char *room = hitrace__output_room(out, size);
  if (room == NULL) return;
  out->size += size;
  /* Two digits at a time, as each division waits for the one before. */
  for (; value >= 100; value /= 100) {
    const unsigned pair = (unsigned)(value % 100);
    room[--size] = (char)('0' + pair % 10);
    room[--size] = (char)('0' + pair / 10);
  }
  room[--size] = (char)('0' + value % 10);
  if (value >= 10) room[--size] = (char)('0' + value / 10);
  while (size != 0) room[--size] = padding;
}

void hitrace__put_hex(struct hitrace__output *out, uint64_t value,
                      size_t width) {
  size_t size = (bit_count(value) + 3) / 4;
  if (size < width) size = width;
  char *room = hitrace__output_room(out, size);
  if (room == NULL) return;
  out->size += size;
  for (; size != 0; value >>= 4) room[--size] = "0123456789abcdef"[value & 15];
}

void hitrace__put_uint(struct hitrace__output *out, uint64_t value) {
  hitrace__put_padded(out, value, 0, ' ');
}

void hitrace__put_int(struct hitrace__output *out, int64_t value) {
  if (value < 0) hitrace__put_char(out, '-');
  hitrace__put_uint(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void hitrace__put_double(struct hitrace__output *out, double value) {
  if (!isfinite(value)) {
    if (value < 0) hitrace__put_char(out, '-');
    hitrace__put(out, isnan(value) ? "NaN" : "Infinity");
    return;
  }
  char digits[2 * MAX_DIGITS];
  for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
    (void)snprintf(digits, sizeof digits, "%.*g", precision, value);
    if (strtod(digits, NULL) == value) break;
  }
  /* The host program can have set a locale with a decimal comma. */
  char *comma = strchr(digits, ',');
  if (comma != NULL) *comma = '.';
  hitrace__put(out, digits);
}

void hitrace__pad_from(struct hitrace__output *out, size_t start,
                       size_t width) {
  while (out->size - start < width && !out->failed) hitrace__put_char(out, ' ');
}

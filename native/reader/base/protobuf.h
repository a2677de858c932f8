/* Writes protobuf's wire format. */
#ifndef HITRACE_READER_PROTOBUF_H
#define HITRACE_READER_PROTOBUF_H

#include "reader/base/escape.h"

enum hitrace__wire_type {
  HITRACE__WIRE_VARINT = 0,
  HITRACE__WIRE_FIXED64 = 1,
  HITRACE__WIRE_SIZED = 2,
  HITRACE__WIRE_FIXED32 = 5,
};

enum { HITRACE__MAX_VARINT_SIZE = 10 };

static inline size_t hitrace__write_varint(char *to, uint64_t value) {
  size_t size = 0;
  for (; value >= 0x80; value >>= 7) to[size++] = (char)(value | 0x80);
  to[size++] = (char)value;
  return size;
}

static inline void hitrace__proto_varint(struct hitrace__output *out,
                                         uint64_t value) {
  char *room = hitrace__output_room(out, HITRACE__MAX_VARINT_SIZE);
  if (room != NULL) out->size += hitrace__write_varint(room, value);
}

static inline void hitrace__proto_tag(struct hitrace__output *out,
                                      unsigned field,
                                      enum hitrace__wire_type type) {
  hitrace__proto_varint(out, field << 3 | type);
}

static inline void hitrace__proto_uint(struct hitrace__output *out,
                                       unsigned field, uint64_t value) {
  hitrace__proto_tag(out, field, HITRACE__WIRE_VARINT);
  hitrace__proto_varint(out, value);
}

/* These two rely on the little-endian host that common/format.h requires. */
static inline void hitrace__proto_fixed64(struct hitrace__output *out,
                                          unsigned field, uint64_t value) {
  hitrace__proto_tag(out, field, HITRACE__WIRE_FIXED64);
  hitrace__put_bytes(out, &value, sizeof value);
}

static inline void hitrace__proto_fixed32(struct hitrace__output *out,
                                          unsigned field, uint32_t value) {
  hitrace__proto_tag(out, field, HITRACE__WIRE_FIXED32);
  hitrace__put_bytes(out, &value, sizeof value);
}

static inline void hitrace__proto_bytes(struct hitrace__output *out,
                                        unsigned field, const void *bytes,
                                        size_t size) {
  hitrace__proto_tag(out, field, HITRACE__WIRE_SIZED);
  hitrace__proto_varint(out, size);
  hitrace__put_bytes(out, bytes, size);
}

/* Starts a nested message. Pass the result to hitrace__proto_close. */
static inline size_t hitrace__proto_open(struct hitrace__output *out,
                                         unsigned field) {
  hitrace__proto_tag(out, field, HITRACE__WIRE_SIZED);
  hitrace__put_char(out, 0);
  return out->size;
}

/* Most sizes fit the one byte that was left for them. */
static inline void hitrace__proto_close(struct hitrace__output *out,
                                        size_t start) {
  if (hitrace__output_room(out, HITRACE__MAX_VARINT_SIZE) == NULL ||
      out->failed) {
    return;
  }
  const size_t size = out->size - start;
  char *content = out->data + start;
  if (size >= 0x80) {
    char digits[HITRACE__MAX_VARINT_SIZE];
    const size_t extra = hitrace__write_varint(digits, size) - 1;
    memmove(content + extra, content, size);
    out->size += extra;
  }
  hitrace__write_varint(content - 1, size);
}

static inline void hitrace__proto_string(struct hitrace__output *out,
                                         unsigned field,
                                         struct hitrace__text text) {
  const size_t start = hitrace__proto_open(out, field);
  hitrace__put_utf8(out, text);
  hitrace__proto_close(out, start);
}

#endif

#include "core/id/traceparent.h"

#include "common/slice_id.h"
#include "core/id/blanks.h"
#include "core/id/ids.h"
#include "core/id/sampler.h"

/* Where each part of "00-<32 digits>-<16 digits>-01" starts. */
enum { TRACE_HIGH = 3, TRACE_LOW = 19, PARENT = 36, FLAGS = 53, END = 55 };
enum { KNOWN_FLAGS = HITRACE__W3C_SAMPLED | HITRACE__W3C_RANDOM };
enum { INVALID_VERSION = 0xff };

struct traceparent {
  uint64_t version, high, low, parent, flags;
};

static bool read_hex(const char *digits, int count, uint64_t *out) {
  *out = 0;
  for (int index = 0; index < count; index++) {
    const unsigned decimal = (unsigned char)digits[index] - (unsigned)'0';
    const unsigned letter = (unsigned char)digits[index] - (unsigned)'a';
    if (decimal > 9 && letter > 5) return false;
    *out = *out << 4 | (decimal <= 9 ? decimal : letter + 10);
  }
  return true;
}

static void write_hex(char *digits, int count, uint64_t value) {
  for (; count > 0; value >>= 4)
    digits[--count] = "0123456789abcdef"[value % 16];
}

static bool parse(struct hitrace__text text, struct traceparent *out) {
  if (text.size > HITRACE__MAX_TRACEPARENT_SIZE) return false;
  text = hitrace__trim_blanks(text);
  const char *const at = text.data;
  const size_t size = text.size;

  if (size < END || at[TRACE_HIGH - 1] != '-' || at[PARENT - 1] != '-' ||
      at[FLAGS - 1] != '-' || !read_hex(at, 2, &out->version) ||
      !read_hex(at + TRACE_HIGH, 16, &out->high) ||
      !read_hex(at + TRACE_LOW, 16, &out->low) ||
      !read_hex(at + PARENT, 16, &out->parent) ||
      !read_hex(at + FLAGS, 2, &out->flags)) {
    return false;
  }
  /* A later version may add parts. A comma means two headers were joined. */
  if (size > END && (out->version == 0 || at[END] != '-' ||
                     memchr(at + END, ',', size - END) != NULL)) {
    return false;
  }
  return out->version != INVALID_VERSION && (out->high | out->low) != 0 &&
         out->parent != 0;
}

static hitrace_context span_of(const struct traceparent *sender) {
  hitrace_context context = {
      .id = {.valid = HITRACE_ID_VALID,
             .chainId = sender->low,
             .flags = HITRACE__REQUEST_FLAGS,
             .spanId = sender->parent},
      .trace_high = sender->high,
      .trace_bits =
          HITRACE__TRACE_JOINED | (uint32_t)(sender->low >> 60) |
          (uint32_t)((sender->flags & KNOWN_FLAGS) ^ HITRACE__W3C_SAMPLED)
              << HITRACE__TRACE_FLAGS_SHIFT};
  if (context.id.chainId == 0) {
    context.id.chainId = hitrace__mix(sender->high ^ sender->low) | 1;
    context.trace_bits |= HITRACE__TRACE_ENDS_IN_ZEROS;
  }
  return context;
}

uint64_t hitrace__traceparent_read(struct hitrace__text text,
                                   hitrace_context *out) {
  struct traceparent sender;
  if (!parse(text, &sender)) return 0;
  *out = span_of(&sender);
  return sender.parent;
}

void hitrace__traceparent_write(const hitrace_context *span, uint64_t task_id,
                                char out[HITRACE_TRACEPARENT_SIZE]) {
  write_hex(out, 2, 0);
  write_hex(out + TRACE_HIGH, 16, span->trace_high);
  write_hex(out + TRACE_LOW, 16,
            hitrace__trace_low(span->id.chainId, span->trace_bits));
  write_hex(
      out + PARENT, 16,
      hitrace__slice_id(hitrace__process_key(), task_id, span->id.spanId));
  write_hex(out + FLAGS, 2, hitrace__outgoing_flags(span));
  out[TRACE_HIGH - 1] = out[PARENT - 1] = out[FLAGS - 1] = '-';
  out[END] = '\0';
}

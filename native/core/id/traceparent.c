#include "core/id/traceparent.h"

#include <errno.h>

#include "core/id/blanks.h"
#include "core/id/ids.h"
#include "core/os/os.h"
#include "core/trace/slice.h"

/* Where each part of "00-<32 digits>-<16 digits>-01" starts. */
enum { TRACE_HIGH = 3, TRACE_LOW = 19, PARENT = 36, FLAGS = 53, END = 55 };
enum { SAMPLED = 0x01, KNOWN_FLAGS = 0x03, INVALID_VERSION = 0xff };

struct traceparent {
  uint64_t version, high, low, parent, flags;
};

static _Atomic uint64_t inherited_parent;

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
  const char *const at = text.bytes;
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

static hitrace_context child_of(const struct traceparent *sender,
                                uint32_t trace_bits) {
  hitrace_context context = {
      .id = {.valid = HITRACE_ID_VALID,
             .chainId = sender->low,
             .flags = HITRACE__REQUEST_FLAGS,
             .spanId = sender->parent},
      .trace_high = sender->high,
      .trace_bits = trace_bits | (uint32_t)(sender->low >> 60) |
                    (uint32_t)((sender->flags & KNOWN_FLAGS) ^ SAMPLED)
                        << HITRACE__TRACE_FLAGS_SHIFT};
  if (context.id.chainId == 0) {
    context.id.chainId = hitrace__mix(sender->high ^ sender->low) | 1;
    context.trace_bits |= HITRACE__TRACE_ENDS_IN_ZEROS;
  }
  hitrace__descend(&context);
  hitrace__record_link(hitrace__self(), &context, HITRACE__LINK_PARENT,
                       sender->parent);
  return context;
}

bool hitrace__traceparent_join(struct hitrace__text text,
                               hitrace_context *out) {
  struct traceparent sender;
  const bool is_valid = parse(text, &sender);
  *out = is_valid ? child_of(&sender, 0) : (hitrace_context){.reserved = 0};
  return is_valid;
}

int hitrace_traceparent_parse(const char *text, hitrace_context *out) {
  return out != NULL && hitrace__traceparent_join(hitrace__c_string(text), out)
             ? 0
             : -EINVAL;
}

void hitrace__traceparent_write(const hitrace_context *span, uint64_t task_id,
                                char out[HITRACE_TRACEPARENT_SIZE]) {
  const uint32_t flags = span->trace_bits >> HITRACE__TRACE_FLAGS_SHIFT;
  write_hex(out, 2, 0);
  write_hex(out + TRACE_HIGH, 16, span->trace_high);
  write_hex(out + TRACE_LOW, 16,
            hitrace__trace_low(span->id.chainId, span->trace_bits));
  write_hex(
      out + PARENT, 16,
      hitrace__slice_id(hitrace__process_key(), task_id, span->id.spanId));
  write_hex(out + FLAGS, 2, (flags & KNOWN_FLAGS) ^ SAMPLED);
  out[TRACE_HIGH - 1] = out[PARENT - 1] = out[FLAGS - 1] = '-';
  out[END] = '\0';
}

int hitrace_traceparent_format(char *out, size_t size) {
  struct hitrace__thread *self = hitrace__self();
  if (out == NULL || size < HITRACE_TRACEPARENT_SIZE) return -ENOBUFS;
  out[0] = '\0';
  hitrace_context span = *hitrace__current(self);
  if (!span.id.valid) return -ESRCH;

  const bool owns_span = hitrace__descend(&span);
  struct hitrace__event event = {.name = hitrace__c_string("inject"),
                                 .detail = HITRACE__SLICE_PRODUCER,
                                 .context = &span};
  const uint64_t task_id = hitrace__slice_open(self, &event, owns_span);
  hitrace__slice_close(self, &event, task_id, false);
  hitrace__traceparent_write(&span, task_id, out);
  return 0;
}

void hitrace__inherit_chain(void) {
  const char *text = hitrace__os_setting("TRACEPARENT");
  struct traceparent sender;
  if (text == NULL || !hitrace__os_is_main_thread() || inherited_parent != 0 ||
      !parse(hitrace__c_string(text), &sender)) {
    return;
  }
  inherited_parent = sender.parent;
  const hitrace_context context = child_of(&sender, HITRACE__TRACE_INHERITED);
  hitrace__set_current(hitrace__self(), &context);
}

uint64_t hitrace__inherited_parent(void) { return inherited_parent; }

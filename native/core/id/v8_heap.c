#include "core/id/v8_heap.h"

#include <string.h>

/* Positions in words. Every object starts with its shape. */
enum {
  FIRST_FIELD = 3,
  /* Of a Context, as in js/context/context.js. */
  ID_FIELDS = 7,
  TURN = FIRST_FIELD + ID_FIELDS,
  LIFETIME,
  /* Of a Map's table. Its entries come after its buckets. */
  ENTRY_COUNT = 2,
  DELETED_COUNT,
  BUCKET_COUNT,
  BUCKETS,
  ENTRY_SIZE = 3,
};
/* Positions in bytes, in a shape. */
enum { SIZE_IN_WORDS = 8, TYPE = 12 };
/* KEY in js/context/mechanisms/frames.js. */
enum { KEY = 0x686974 };
/* The words that we want are near the start of an isolate. */
enum { ISOLATE_WORDS = 512 };
enum { MAX_CALL_BYTES = 64 * 1024, MAX_FRAME_MARKER = 128 };

/* A value is a pointer plus 1, or an integer in the upper half. */
static bool is_object(uintptr_t value) { return value & 1; }
static uintptr_t tagged(uint32_t bits) {
  return (uintptr_t)((uint64_t)bits << 32);
}
static uint32_t untagged(uintptr_t value) {
  return (uint32_t)((uint64_t)value >> 32);
}
static const uintptr_t *words_of(uintptr_t object) {
  return (const uintptr_t *)(object - 1);
}
static const uint8_t *shape_of(uintptr_t object) {
  return (const uint8_t *)words_of(words_of(object)[0]);
}
static uint16_t type_of(uintptr_t object) {
  uint16_t type = 0;
  memcpy(&type, shape_of(object) + TYPE, sizeof type);
  return type;
}

static uintptr_t context_in(uintptr_t frame) {
  const uintptr_t *table = words_of(words_of(frame)[FIRST_FIELD]);
  /* A table that is being replaced points to its successor here. */
  if (is_object(table[ENTRY_COUNT])) return 0;
  const uintptr_t *entry = table + BUCKETS + untagged(table[BUCKET_COUNT]);
  size_t left = untagged(table[ENTRY_COUNT] + table[DELETED_COUNT]);
  for (; left > 0; left--, entry += ENTRY_SIZE) {
    if (entry[0] == tagged(KEY)) return entry[1];
  }
  return 0;
}

/* Stores whole halves, as a copy of narrower stores would stall on them. */
static inline void read_id(uintptr_t context, hitrace_context *out) {
  typedef uint64_t half __attribute__((vector_size(16)));
  const uintptr_t *field = words_of(context) + FIRST_FIELD;
  const half id = {untagged(field[0]) | field[1],
                   untagged(field[2]) | field[3]};
  const half trace = {untagged(field[4]) | field[5], untagged(field[6])};
  memcpy(&out->id, &id, sizeof id);
  memcpy((char *)out + sizeof id, &trace, sizeof trace);
}

bool hitrace__v8_read(const struct hitrace__v8_layout *layout, uintptr_t frame,
                      struct hitrace__carried *out) {
  if (!is_object(frame) || type_of(frame) != layout->map_type) return false;
  const uintptr_t context = context_in(frame);
  if (!is_object(context) || shape_of(context)[SIZE_IN_WORDS] <= LIFETIME) {
    return false;
  }
  /* V8 would box a field that had ever held a fraction. */
  uintptr_t tags = 0;
  for (size_t at = FIRST_FIELD; at <= TURN; at++) tags |= words_of(context)[at];
  if (is_object(tags)) return false;
  const uintptr_t lifetime = words_of(context)[LIFETIME];
  const bool has_ended = lifetime != layout->undefined &&
                         words_of(lifetime)[FIRST_FIELD] == tagged(1);
  read_id(context, &out->context);
  if (has_ended) out->context = (hitrace_context){.reserved = 0};
  out->turn = (int32_t)untagged(words_of(context)[TURN]);
  return true;
}

/* Other functions' stack frames are none of the sanitizer's business. */
__attribute__((no_sanitize("address"))) static uintptr_t marker_of(
    uintptr_t stack_frame) {
  return ((const uintptr_t *)stack_frame)[-1];
}

bool hitrace__v8_is_in_addon_call(const struct hitrace__v8_layout *layout) {
  const uintptr_t stack_frame = *layout->exit_frame;
  return stack_frame != 0 &&
         marker_of(stack_frame) == layout->addon_call_marker;
}

/* The isolate's lowest pointer into the stack above us that has a marker. */
static const uintptr_t *find_exit_frame(const uintptr_t *isolate) {
  const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  const uintptr_t *found = NULL;
  for (const uintptr_t *at = isolate; at < isolate + ISOLATE_WORDS; at++) {
    if (*at <= here || *at - here > MAX_CALL_BYTES || *at % sizeof *at != 0) {
      continue;
    }
    const uintptr_t marker = marker_of(*at);
    if (marker != 0 && marker < MAX_FRAME_MARKER && !is_object(marker) &&
        (found == NULL || *at < *found)) {
      found = at;
    }
  }
  return found;
}

/* Follows no pointer until the objects that it was given look as expected,
 * which they do not in a build with compressed pointers. */
static bool has_known_layout(uintptr_t frame, uintptr_t context,
                             const hitrace_context *expected) {
  if (sizeof frame != 8 || !is_object(frame) || !is_object(context)) {
    return false;
  }
  hitrace_context found;
  read_id(context, &found);
  const uintptr_t table = words_of(frame)[FIRST_FIELD];
  if (memcmp(&found, expected, sizeof found) != 0 || !is_object(table)) {
    return false;
  }
  const uintptr_t *counts = words_of(table);
  return counts[ENTRY_COUNT] == tagged(1) && counts[DELETED_COUNT] == 0 &&
         counts[BUCKET_COUNT] == tagged(2) && context_in(frame) == context &&
         type_of(frame) != type_of(context);
}

bool hitrace__v8_learn(struct hitrace__v8_layout *layout, const void *isolate,
                       uintptr_t frame, uintptr_t context,
                       const hitrace_context *expected) {
  if (!has_known_layout(frame, context, expected)) return false;
  const uintptr_t *words = isolate;
  size_t at = 0;
  while (at < ISOLATE_WORDS && words[at] != frame) at++;
  const uintptr_t *exit_frame = find_exit_frame(words);
  if (at == ISOLATE_WORDS || exit_frame == NULL) return false;
  *layout =
      (struct hitrace__v8_layout){.frame = &words[at],
                                  .exit_frame = exit_frame,
                                  .addon_call_marker = marker_of(*exit_frame),
                                  .undefined = words_of(context)[LIFETIME],
                                  .map_type = type_of(frame)};
  return true;
}

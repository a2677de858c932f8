#include "core/id/tracestate.h"

#include <stdbool.h>

#include "core/id/blanks.h"

enum {
  MAX_MEMBERS = 32,
  MAX_KEY_SIZE = 256,
  MAX_VALUE_SIZE = 256,
  /* Members longer than this are the first to go. */
  LONG_MEMBER_SIZE = 128,
};

struct members {
  /* One that was left out has size 0. */
  struct hitrace__text list[MAX_MEMBERS];
  size_t count;
  /* With a comma after each. */
  size_t size;
};

static bool is_key(const char *key, size_t size) {
  for (size_t index = 0; index < size; index++) {
    const char character = key[index];
    const bool is_alphanumeric = (character >= 'a' && character <= 'z') ||
                                 (character >= '0' && character <= '9');
    const bool is_mark =
        character != '\0' && strchr("_-*/@", character) != NULL;
    if (!is_alphanumeric && (index == 0 || !is_mark)) return false;
  }
  return size > 0 && size <= MAX_KEY_SIZE;
}

static bool is_value(const char *value, size_t size) {
  for (size_t index = 0; index < size; index++) {
    const unsigned char character = (unsigned char)value[index];
    if (character < ' ' || character > '~' || character == '=') return false;
  }
  return size > 0 && size <= MAX_VALUE_SIZE;
}

static bool add_member(struct members *members, struct hitrace__text member) {
  const char *equals = memchr(member.data, '=', member.size);
  if (equals == NULL || members->count == MAX_MEMBERS) return false;
  const size_t key_size = (size_t)(equals - member.data);
  members->list[members->count++] = member;
  members->size += member.size + 1;
  return is_key(member.data, key_size) &&
         is_value(equals + 1, member.size - key_size - 1);
}

static bool split(struct hitrace__text text, struct members *members) {
  for (size_t start = 0; start < text.size;) {
    const char *comma = memchr(text.data + start, ',', text.size - start);
    const size_t end = comma != NULL ? (size_t)(comma - text.data) : text.size;
    const struct hitrace__text member =
        hitrace__trim_blanks(hitrace__text_at(text.data + start, end - start));
    if (member.size > 0 && !add_member(members, member)) return false;
    start = end + 1;
  }
  return true;
}

/* Leaves out members longer than `size`, from the end, until the rest fit. */
static void shed(struct members *members, size_t size) {
  for (size_t index = members->count;
       index-- > 0 && members->size > HITRACE__MAX_TRACESTATE_SIZE + 1;) {
    if (members->list[index].size > size) {
      members->size -= members->list[index].size + 1;
      members->list[index].size = 0;
    }
  }
}

size_t hitrace__tracestate_clean(struct hitrace__text text,
                                 char out[HITRACE__MAX_TRACESTATE_SIZE]) {
  struct members members = {.count = 0};
  if (text.size > HITRACE__MAX_TRACESTATE_INPUT || !split(text, &members)) {
    return 0;
  }
  shed(&members, LONG_MEMBER_SIZE);
  shed(&members, 0);

  size_t size = 0;
  for (size_t index = 0; index < members.count; index++) {
    const struct hitrace__text member = members.list[index];
    if (member.size == 0) continue;
    if (size > 0) out[size++] = ',';
    memcpy(out + size, member.data, member.size);
    size += member.size;
  }
  return size;
}

const struct hitrace__tracestate_binding hitrace__tracestate_table = {
    .clean = hitrace__tracestate_clean,
};

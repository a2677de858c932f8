#include "reader/analysis/title.h"

/* Shorter parts with a digit, such as "v2" and "oauth2", are words. */
enum { SHORTEST_MIXED_ID = 8 };

/* The number of words in a name such as "GET" or "GET billing", or 0. */
static int words_without_route(struct hitrace__text name) {
  size_t at = 0;
  while (at < name.size && ((name.data[at] >= 'A' && name.data[at] <= 'Z') ||
                            name.data[at] == '_' || name.data[at] == '-')) {
    at++;
  }
  if (at == name.size) return at != 0;
  if (at == 0 || name.data[at] != ' ' || ++at == name.size) return 0;
  for (; at < name.size; at++) {
    const char byte = name.data[at];
    if (byte == ' ' || byte == '/' || byte == '*') return 0;
  }
  return 2;
}

struct hitrace__text hitrace__title_of(struct hitrace__text name,
                                       struct hitrace__text path,
                                       struct hitrace__title *room) {
  const int words = path.size != 0 ? words_without_route(name) : 0;
  if (words == 0 || name.size > HITRACE__MAX_LABEL_SIZE) return name;
  path = hitrace__cut(path, HITRACE__MAX_LABEL_SIZE);
  size_t size = name.size;
  memcpy(room->bytes, name.data, size);
  if (words == 1 || path.data[0] != '/') room->bytes[size++] = ' ';
  memcpy(room->bytes + size, path.data, path.size);
  return hitrace__text_at(room->bytes, size + path.size);
}

static bool looks_like_an_id(const char *part, size_t size) {
  size_t digits = 0;
  for (size_t at = 0; at < size; at++) {
    digits += part[at] >= '0' && part[at] <= '9';
  }
  return digits != 0 && (digits == size || size >= SHORTEST_MIXED_ID);
}

struct hitrace__text hitrace__route_of(struct hitrace__text name,
                                       struct hitrace__text path,
                                       struct hitrace__title *room) {
  const struct hitrace__text title = hitrace__title_of(name, path, room);
  if (title.size == name.size) return name;
  char *bytes = room->bytes;
  size_t size = name.size;
  for (size_t at = size; at < title.size;) {
    bytes[size++] = bytes[at++];
    const char *slash = memchr(bytes + at, '/', title.size - at);
    const size_t part = (slash ? (size_t)(slash - bytes) : title.size) - at;
    if (looks_like_an_id(bytes + at, part)) {
      bytes[size++] = '*';
    } else {
      memmove(bytes + size, bytes + at, part);
      size += part;
    }
    at += part;
  }
  return hitrace__text_at(bytes, size);
}

#include "syntax.h"

#include <ctype.h>
#include <stdio.h>

/* Gives -1 for bytes that are not UTF-8. */
static long take_character(struct input *text) {
  static const long smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const unsigned lead = take_number(text, 1);
  if (lead < 0x80) return lead;
  const int size = __builtin_clz(~(lead << 24));
  if (size < 2 || size > 4) return -1;
  long code = lead & 0x7f >> size;
  for (int i = 1; i < size; i++) {
    const unsigned next = take_number(text, 1);
    if (next >> 6 != 2) return -1;
    code = code << 6 | (next & 0x3f);
  }
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return code < smallest[size] || code > 0x10ffff || is_surrogate ? -1 : code;
}

bool is_utf8(struct input text) {
  while (text.size != 0) {
    if (take_character(&text) < 0) return false;
  }
  return true;
}

long count_lines(struct input text) {
  long count = 0;
  long code = '\n';
  while (text.size != 0) {
    code = take_character(&text);
    count += code == '\n';
    if ((code < ' ' && code != '\n') || (code >= 0x7f && code < 0xa0) ||
        (code >= 0x2028 && code <= 0x202e)) {
      return -1;
    }
  }
  return code == '\n' ? count : -1;
}

static bool skip_one_of(struct input *text, const char *set) {
  for (; text->size != 0 && *set != '\0'; set++) {
    if (*set == text->bytes[0]) return take_number(text, 1) != 0;
  }
  return false;
}

static bool skip_all(struct input *text, const char *set) {
  const size_t size = text->size;
  while (skip_one_of(text, set)) continue;
  return text->size != size;
}

static bool skip_token(struct input *text, const char *token) {
  skip_all(text, " \n");
  struct input rest = *text;
  for (; *token != '\0'; token++) {
    if ((char)take_number(&rest, 1) != *token) return false;
  }
  *text = rest;
  return true;
}

static bool skip_string(struct input *text) {
  if (!skip_token(text, "\"")) return false;
  while (!skip_one_of(text, "\"")) {
    const long code = take_character(text);
    if (code < ' ') return false;
    if (code != '\\' || skip_one_of(text, "\"\\/bfnrt")) continue;
    if (!skip_one_of(text, "u")) return false;
    for (int i = 0; i < 4; i++) {
      if (!isxdigit((int)take_number(text, 1))) return false;
    }
  }
  return true;
}

static bool skip_number(struct input *text) {
  static const char digits[] = "0123456789";
  skip_one_of(text, "-");
  if (!skip_one_of(text, "0") && !skip_all(text, digits)) return false;
  if (skip_one_of(text, ".") && !skip_all(text, digits)) return false;
  if (!skip_one_of(text, "eE")) return true;
  skip_one_of(text, "+-");
  return skip_all(text, digits);
}

static bool skip_value(struct input *text) {
  const bool is_object = skip_token(text, "{");
  if (!is_object && !skip_token(text, "[")) {
    if (text->size != 0 && text->bytes[0] == '"') return skip_string(text);
    return skip_token(text, "true") || skip_token(text, "false") ||
           skip_token(text, "null") || skip_number(text);
  }
  const char *closing = is_object ? "}" : "]";
  if (skip_token(text, closing)) return true;
  do {
    if (is_object && !(skip_string(text) && skip_token(text, ":"))) {
      return false;
    }
    if (!skip_value(text)) return false;
  } while (skip_token(text, ","));
  return skip_token(text, closing);
}

bool is_json(struct input text) {
  return skip_value(&text) && skip_token(&text, "") && text.size == 0;
}

bool is_json_list(struct input text) {
  while (text.size != 0) {
    if (!skip_value(&text)) return false;
    if (!skip_token(&text, ",")) break;
  }
  return text.size == 0;
}

static bool take_varint(struct input *bytes, uint64_t *value) {
  *value = 0;
  for (int shift = 0; shift < 64 && bytes->size != 0; shift += 7) {
    const uint64_t byte = take_number(bytes, 1);
    *value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

/* `path` starts with a blank, as each entry of the schema does. */
static char kind_of(const char *schema, const char *path) {
  const size_t size = strlen(path);
  for (const char *at = schema; (at = strstr(at, path)) != NULL; at++) {
    if (at[size] != '.' && !isdigit(at[size])) return at[size];
  }
  return '?';
}

static bool is_message(struct input bytes, const char *schema,
                       const char *parent) {
  enum { VARINT = 0, FIXED64 = 1, SIZED = 2, FIXED32 = 5 };
  while (bytes.size != 0) {
    uint64_t tag = 0;
    uint64_t size = 0;
    if (!take_varint(&bytes, &tag) || tag >> 3 == 0) return false;
    const unsigned type = tag & 7;
    if (type == FIXED64 || type == FIXED32) {
      size = type == FIXED64 ? 8 : 4;
    } else if ((type != VARINT && type != SIZED) ||
               !take_varint(&bytes, &size)) {
      return false;
    }
    if (type == VARINT) continue;
    const struct input content = take_bytes(&bytes, size);
    if (content.size != size) return false;
    if (type != SIZED) continue;

    char path[64];
    (void)snprintf(path, sizeof path, "%s%c%u", parent, *parent ? '.' : ' ',
                   (unsigned)(tag >> 3));
    const char kind = kind_of(schema, path);
    if (kind == '{'   ? !is_message(content, schema, path)
        : kind == 's' ? !is_utf8(content)
                      : kind != 'b') {
      return false;
    }
  }
  return true;
}

bool is_protobuf(struct input bytes, const char *schema) {
  return is_message(bytes, schema, "");
}

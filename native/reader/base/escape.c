#include "reader/base/escape.h"

#include "common/log_escape.h"

enum style { STYLE_UTF8, STYLE_JSON, STYLE_LINE, STYLE_FIELD };

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

static inline bool is_plain_ascii(unsigned char byte, enum style style) {
  if (style == STYLE_UTF8) return byte < 0x80;
  if (byte < ' ' || byte > '~') return false;
  if (style == STYLE_JSON) return byte != '"' && byte != '\\' && byte != '<';
  return style == STYLE_LINE || (byte != '|' && byte != '\\');
}

static void put_escape(struct hitrace__output *out, uint32_t code,
                       enum style style) {
  static const char shortened[] = "\n\r\t\\\"";
  const char *found =
      code < 0x80 ? memchr(shortened, (int)code, sizeof shortened - 1) : NULL;
  hitrace__put_char(out, '\\');
  if (found != NULL) {
    hitrace__put_char(out, "nrt\\\""[found - shortened]);
    return;
  }
  const bool wide = style == STYLE_JSON || code >= 0x80;
  hitrace__put_char(out, wide ? 'u' : 'x');
  hitrace__put_hex(out, code, wide ? 4 : 2);
}

/* Returns how many bytes it took. */
static size_t put_character(struct hitrace__output *out, const char *data,
                            size_t left, enum style style) {
  uint32_t code = 0;
  const size_t size = hitrace__decode_utf8(data, left, &code);
  const bool plain = code >= 0x80 && !hitrace__disturbs_a_line(code);
  if (size != 0 && (style == STYLE_UTF8 || plain)) {
    hitrace__put_bytes(out, data, size);
  } else if (size != 0) {
    put_escape(out, code, style);
  } else if (style == STYLE_UTF8 || style == STYLE_JSON) {
    hitrace__put(out, REPLACEMENT_CHARACTER);
  } else {
    hitrace__put(out, "\\x");
    hitrace__put_hex(out, (unsigned char)data[0], 2);
  }
  return size != 0 ? size : 1;
}

static inline void put_text(struct hitrace__output *out,
                            struct hitrace__text text, enum style style) {
  size_t at = 0;
  while (at < text.size) {
    const size_t start = at;
    while (at < text.size &&
           is_plain_ascii((unsigned char)text.data[at], style)) {
      at++;
    }
    hitrace__put_bytes(out, text.data + start, at - start);
    if (at < text.size) {
      at += put_character(out, text.data + at, text.size - at, style);
    }
  }
}

void hitrace__put_utf8(struct hitrace__output *out, struct hitrace__text text) {
  put_text(out, text, STYLE_UTF8);
}

void hitrace__put_json(struct hitrace__output *out, struct hitrace__text text) {
  hitrace__put_char(out, '"');
  put_text(out, text, STYLE_JSON);
  hitrace__put_char(out, '"');
}

void hitrace__put_line(struct hitrace__output *out, struct hitrace__text text) {
  put_text(out, text, STYLE_LINE);
}

void hitrace__put_field(struct hitrace__output *out,
                        struct hitrace__text text) {
  put_text(out, text, STYLE_FIELD);
}

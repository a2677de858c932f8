#include "reader/json.h"

#include <math.h>

enum { WORD_DIGITS = 16 };

void hitrace__json_hex(struct hitrace__output *out, const char *key,
                       uint64_t value, size_t width) {
  hitrace__json_key(out, key);
  hitrace__put_char(out, '"');
  hitrace__put_hex(out, value, width);
  hitrace__put_char(out, '"');
}

void hitrace__json_slice_id(struct hitrace__output *out, const char *key,
                            uint64_t id) {
  if (id != 0) hitrace__json_hex(out, key, id, WORD_DIGITS);
}

void hitrace__json_trace_id(struct hitrace__output *out, const char *key,
                            struct hitrace__trace_id id) {
  hitrace__json_key(out, key);
  hitrace__put_char(out, '"');
  hitrace__put_hex(out, id.high, WORD_DIGITS);
  hitrace__put_hex(out, id.low, WORD_DIGITS);
  hitrace__put_char(out, '"');
}

void hitrace__json_double(struct hitrace__output *out, double value) {
  const char *quote = isfinite(value) ? "" : "\"";
  hitrace__put(out, quote);
  hitrace__put_double(out, value);
  hitrace__put(out, quote);
}

void hitrace__json_attributes(struct hitrace__output *out,
                              const struct hitrace__text *fields, size_t count,
                              void (*put_integer)(struct hitrace__output *,
                                                  int64_t)) {
  struct hitrace__attribute attribute;
  bool any = false;
  for (size_t i = 0; i < count; i++) {
    struct hitrace__text rest = fields[i];
    while (hitrace__next_attribute(&rest, &attribute)) {
      if (!any) hitrace__json_key(out, "attributes");
      hitrace__put(out, any ? "," : "{");
      any = true;
      hitrace__put_json(out, attribute.key);
      hitrace__put_char(out, ':');
      if (attribute.is_integer) {
        put_integer(out, attribute.integer);
      } else {
        hitrace__put_json(out, attribute.string);
      }
    }
  }
  if (any) hitrace__put_char(out, '}');
}

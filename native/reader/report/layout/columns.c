#include "reader/report/layout/columns.h"

#include <locale.h>
#include <wchar.h>

#include "common/log_escape.h"

enum { JOINER = 0x200d, AS_EMOJI = 0xfe0f, WIDE = 2 };

/* The output is UTF-8 whatever the user's locale, so ask in one that is. */
static int width_of_code(uint32_t code) {
  static _Thread_local locale_t utf8;
  if (code < 0x80) return 1;
  if (utf8 == (locale_t)0) utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", utf8);
  const locale_t before = uselocale(utf8);
  const int width = wcwidth((wchar_t)code);
  uselocale(before);
  return width < 0 ? 1 : width;
}

static bool is_skin_tone(uint32_t code) {
  return code >= 0x1f3fb && code <= 0x1f3ff;
}

static bool is_half_a_flag(uint32_t code) {
  return code >= 0x1f1e6 && code <= 0x1f1ff;
}

static size_t decode(const char *text, uint32_t *code) {
  const size_t size = hitrace__decode_utf8(text, strnlen(text, 4), code);
  return size != 0 ? size : 1;
}

/* Steps over a character with its accents and joined emoji. Returns its width.
 */
static int step(const char **text) {
  uint32_t code = 0;
  *text += decode(*text, &code);
  int width = width_of_code(code);
  while ((unsigned char)**text >= 0x80) {
    uint32_t next = 0;
    const size_t size = decode(*text, &next);
    const bool ends_flag =
        width < WIDE && is_half_a_flag(code) && is_half_a_flag(next);
    if (next == AS_EMOJI || ends_flag) {
      width = WIDE;
    } else if (!(code == JOINER && width == WIDE) && !is_skin_tone(next) &&
               width_of_code(next) != 0) {
      break;
    }
    code = next;
    *text += size;
  }
  return width;
}

int hitrace__width_of(const char *text) {
  int width = 0;
  while (*text != '\0') width += step(&text);
  return width;
}

static const char *end_of_fit(const char *text, int *room) {
  for (const char *next = text; *text != '\0'; text = next) {
    const int width = step(&next);
    if (width > *room) break;
    *room -= width;
  }
  return text;
}

size_t hitrace__fitting_size(const char *text, int width) {
  return (size_t)(end_of_fit(text, &width) - text);
}

int hitrace__put_shortened(struct hitrace__output *out, const char *text,
                           int width) {
  int end_width = hitrace__width_of(text);
  if (end_width <= width) {
    hitrace__put(out, text);
    return end_width;
  }
  if (width < 1) return 0;
  const char *end = text;
  while (5 * end_width > 2 * (width - 1)) end_width -= step(&end);
  int room = width - 1 - end_width;
  hitrace__put_bytes(out, text, (size_t)(end_of_fit(text, &room) - text));
  hitrace__put(out, "…");
  hitrace__put(out, end);
  return width - room;
}

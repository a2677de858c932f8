#include "core/query/redact.h"

#define ELLIPSIS "\xe2\x80\xa6"

struct output {
  char *data;
  size_t size;
  bool is_cut;
};

static void put(struct output *out, struct hitrace__text text) {
  const size_t room = HITRACE__MAX_REDACTED_SIZE - strlen(ELLIPSIS) - out->size;
  if (text.size > room) out->is_cut = true;
  if (out->is_cut) return;
  memcpy(out->data + out->size, text.data, text.size);
  out->size += text.size;
}

static size_t finish(struct output *out, bool is_cut) {
  if (!is_cut && !out->is_cut) return out->size;
  memcpy(out->data + out->size, ELLIPSIS, sizeof ELLIPSIS - 1);
  return out->size + strlen(ELLIPSIS);
}

/* As the E of E'...' and the X of X'...'. */
static bool is_prefix(struct hitrace__token token, struct hitrace__text rest) {
  return rest.size != 0 && rest.data[0] == '\'' &&
         hitrace__is_keyword(token, " b e n x ");
}

size_t hitrace__redact_query(struct hitrace__text sql,
                             enum hitrace__dialect dialect,
                             char out[HITRACE__MAX_REDACTED_SIZE]) {
  struct output output = {.data = out};
  struct hitrace__text rest = hitrace__cut(sql, HITRACE__MAX_QUERY_INPUT);
  bool is_cut = rest.size < sql.size;
  while (!output.is_cut) {
    const struct hitrace__token token = hitrace__next_token(&rest, dialect);
    if (token.type == HITRACE__TOKEN_END) break;
    if (token.follows_gap && output.size != 0) {
      put(&output, hitrace__text_of(" "));
    }
    if (is_prefix(token, rest)) continue;
    const bool is_ambiguous = token.type == HITRACE__TOKEN_AMBIGUOUS;
    const bool is_hidden = is_ambiguous || token.type == HITRACE__TOKEN_LITERAL;
    put(&output, is_hidden ? hitrace__text_of("?") : token.text);
    is_cut |= is_ambiguous;
  }
  return finish(&output, is_cut);
}

static bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

static bool is_in_word(struct hitrace__text text, size_t at) {
  if (at >= text.size) return false;
  const char byte = hitrace__lower_ascii(text.data[at]);
  return is_digit(byte) || (byte >= 'a' && byte <= 'z') || byte == '_';
}

static bool is_at(struct hitrace__text text, size_t at, const char *wanted) {
  const size_t size = strlen(wanted);
  return size <= text.size - at && memcmp(text.data + at, wanted, size) == 0;
}

/* The size of the quote at `at`, or 0. PostgreSQL's translations use the
 * guillemets and the curly ones. The apostrophe of "doesn't" is none. */
static size_t quote_size(struct hitrace__text text, size_t at) {
  static const char *const quotes[] = {"'",
                                       "\"",
                                       "`",
                                       "{",
                                       "}",
                                       "\xc2\xab",
                                       "\xc2\xbb",
                                       "\xe2\x80\x9c",
                                       "\xe2\x80\x9d",
                                       "\xe2\x80\x9e"};
  if (at > 0 && text.data[at] == '\'' && is_in_word(text, at - 1) &&
      is_in_word(text, at + 1)) {
    return 0;
  }
  for (size_t index = 0; index < sizeof quotes / sizeof *quotes; index++) {
    if (is_at(text, at, quotes[index])) return strlen(quotes[index]);
  }
  return 0;
}

/* Just past the last quote, or the end if none follows the one at `first`. */
static size_t quoted_end(struct hitrace__text text, size_t first) {
  for (size_t at = text.size - 1; at > first; at--) {
    const size_t size = quote_size(text, at);
    if (size != 0) return at + size;
  }
  return text.size;
}

/* The end of the word at `at`, or of the character. */
static size_t word_end(struct hitrace__text text, size_t at) {
  size_t end = at + 1;
  while (end < text.size &&
         (is_in_word(text, at) ? is_in_word(text, end)
                               : (text.data[end] & 0xc0) == 0x80)) {
    end++;
  }
  return end;
}

size_t hitrace__redact_message(struct hitrace__text message,
                               char out[HITRACE__MAX_REDACTED_SIZE]) {
  struct output output = {.data = out};
  const struct hitrace__text text =
      hitrace__cut(message, HITRACE__MAX_QUERY_INPUT);
  const bool is_cut = text.size < message.size;
  for (size_t at = 0, end; at < text.size; at = end) {
    end = word_end(text, at);
    struct hitrace__text shown = hitrace__text_at(text.data + at, end - at);
    if (is_at(text, at, ": ")) {
      shown = hitrace__text_of(": ?");
      end = text.size;
    } else if (quote_size(text, at) != 0) {
      shown = hitrace__text_of("?");
      end = is_cut ? text.size : quoted_end(text, at);
    } else if (is_digit(text.data[at])) {
      shown = hitrace__text_of("?");
    }
    put(&output, shown);
  }
  return finish(&output, is_cut);
}

static size_t summarise(struct hitrace__text sql, enum hitrace__dialect dialect,
                        char *out) {
  return hitrace__summarise_query(hitrace__cut(sql, HITRACE__MAX_QUERY_INPUT),
                                  dialect, out);
}

const struct hitrace__query_binding hitrace__query_table = {
    .summarise = summarise,
    .redact_query = hitrace__redact_query,
    .redact_message = hitrace__redact_message,
};

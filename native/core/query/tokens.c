#include "core/query/tokens.h"

enum { MAX_KEYWORD_SIZE = 16 };

/* The functions below give the size of what starts `sql`. Whatever is never
 * closed runs to the end. */
static const size_t AMBIGUOUS = SIZE_MAX;

static unsigned char byte_at(struct hitrace__text sql, size_t at) {
  return at < sql.size ? (unsigned char)sql.data[at] : 0;
}

static bool is_digit(unsigned char byte) { return byte >= '0' && byte <= '9'; }

static bool is_letter(unsigned char byte) {
  return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || byte == '_' ||
         byte >= 0x80;
}

static bool is_pair_at(struct hitrace__text sql, size_t at, const char *pair) {
  return byte_at(sql, at) == (unsigned char)pair[0] &&
         byte_at(sql, at + 1) == (unsigned char)pair[1];
}

static size_t line_comment_size(struct hitrace__text sql, bool is_mysql) {
  size_t at = 1;
  while (at < sql.size && sql.data[at] != '\n' &&
         (is_mysql || sql.data[at] != '\r')) {
    at++;
  }
  return at;
}

/* PostgreSQL's nest. MySQL runs those that start with ! or M!, if its version
 * is high enough, and then a quote in them begins a string. */
static size_t block_comment_size(struct hitrace__text sql, bool is_mysql) {
  const bool may_run =
      is_mysql && (byte_at(sql, 2) == '!' || is_pair_at(sql, 2, "M!"));
  size_t depth = 1;
  size_t at = 2;
  while (at < sql.size && depth > 0) {
    if (may_run && (sql.data[at] == '\'' || sql.data[at] == '"')) {
      return AMBIGUOUS;
    }
    if (is_pair_at(sql, at, "*/")) {
      depth--;
      at++;
    } else if (!is_mysql && is_pair_at(sql, at, "/*")) {
      depth++;
      at++;
    }
    at++;
  }
  return at;
}

/* Of a blank or a comment, or 0. */
static size_t gap_size(struct hitrace__text sql, bool is_mysql) {
  if (sql.size == 0) return 0;
  if (byte_at(sql, 0) <= ' ') return 1;
  if (is_pair_at(sql, 0, "/*")) return block_comment_size(sql, is_mysql);
  const bool is_comment =
      is_mysql ? sql.data[0] == '#' ||
                     (is_pair_at(sql, 0, "--") && byte_at(sql, 2) <= ' ')
               : is_pair_at(sql, 0, "--");
  return is_comment ? line_comment_size(sql, is_mysql) : 0;
}

/* In both dialects, a setting decides whether a backslash escapes a string's
 * quote. */
static size_t quoted_size(struct hitrace__text sql, bool is_string) {
  const char quote = sql.data[0];
  bool is_escaped = false;
  for (size_t at = 1; at < sql.size; at++) {
    if (sql.data[at] == quote) {
      if (is_escaped) return AMBIGUOUS;
      if (byte_at(sql, ++at) != (unsigned char)quote) return at;
    }
    is_escaped = is_string && !is_escaped && sql.data[at] == '\\';
  }
  return sql.size;
}

/* Of $tag$...$tag$, or 0. A tag has no $, so no byte is compared twice. */
static size_t dollar_quoted_size(struct hitrace__text sql) {
  size_t tag = 1;
  while (is_letter(byte_at(sql, tag)) ||
         (tag > 1 && is_digit(byte_at(sql, tag)))) {
    tag++;
  }
  if (byte_at(sql, tag++) != '$') return 0;
  const char *end = memmem(sql.data + tag, sql.size - tag, sql.data, tag);
  return end == NULL ? sql.size : (size_t)(end - sql.data) + tag;
}

static size_t number_size(struct hitrace__text sql) {
  size_t at = 1;
  for (;; at++) {
    const unsigned char byte = byte_at(sql, at);
    const bool is_exponent_sign = (byte == '+' || byte == '-') &&
                                  (sql.data[at - 1] | 0x20) == 'e' &&
                                  is_digit(byte_at(sql, at + 1));
    if (!is_digit(byte) && !is_letter(byte) && byte != '.' &&
        !is_exponent_sign) {
      return at;
    }
  }
}

static size_t word_size(struct hitrace__text sql) {
  size_t at = 1;
  while (is_letter(byte_at(sql, at)) || is_digit(byte_at(sql, at)) ||
         byte_at(sql, at) == '$') {
    at++;
  }
  return at;
}

static size_t token_size(struct hitrace__text sql, bool is_mysql,
                         enum hitrace__token_type *type) {
  const unsigned char first = byte_at(sql, 0);
  *type = HITRACE__TOKEN_LITERAL;
  if (first == '\'' || (first == '"' && is_mysql)) {
    return quoted_size(sql, true);
  }
  if (is_digit(first) || (first == '.' && is_digit(byte_at(sql, 1)))) {
    return number_size(sql);
  }
  size_t size = first == '$' && !is_mysql ? dollar_quoted_size(sql) : 0;
  if (size != 0) return size;

  *type = HITRACE__TOKEN_QUOTED_NAME;
  if (first == (is_mysql ? '`' : '"')) return quoted_size(sql, false);
  *type = HITRACE__TOKEN_WORD;
  if (is_letter(first)) return word_size(sql);
  *type = HITRACE__TOKEN_SYMBOL;
  size = 1;
  while (first == '$' && is_digit(byte_at(sql, size))) size++;
  return size;
}

static struct hitrace__text take(struct hitrace__text *rest, size_t size) {
  if (size > rest->size) size = rest->size;
  const struct hitrace__text taken = hitrace__text_at(rest->data, size);
  *rest = hitrace__text_at(rest->data + size, rest->size - size);
  return taken;
}

struct hitrace__token hitrace__next_token(struct hitrace__text *rest,
                                          enum hitrace__dialect dialect) {
  const bool is_mysql = dialect == HITRACE__MYSQL;
  struct hitrace__token token = {.type = HITRACE__TOKEN_END};
  size_t size = gap_size(*rest, is_mysql);
  token.follows_gap = size != 0;
  for (; size != 0 && size != AMBIGUOUS; size = gap_size(*rest, is_mysql)) {
    take(rest, size);
  }
  if (rest->size == 0) return token;

  if (size == 0) size = token_size(*rest, is_mysql, &token.type);
  if (size == AMBIGUOUS) token.type = HITRACE__TOKEN_AMBIGUOUS;
  token.text = take(rest, size);
  if (hitrace__is_keyword(token, " true false ")) {
    token.type = HITRACE__TOKEN_LITERAL;
  }
  return token;
}

bool hitrace__is_keyword(struct hitrace__token token, const char *words) {
  if (token.type != HITRACE__TOKEN_WORD || token.text.size > MAX_KEYWORD_SIZE) {
    return false;
  }
  char wanted[MAX_KEYWORD_SIZE + sizeof "  "] = " ";
  for (size_t at = 0; at < token.text.size; at++) {
    wanted[at + 1] = hitrace__lower_ascii(token.text.data[at]);
  }
  wanted[token.text.size + 1] = ' ';
  return strstr(words, wanted) != NULL;
}

#include "core/query/summary.h"

/* Each has the words after which its table comes. */
static const struct {
  const char *words;
  const char *before_table;
} operations[] = {
    {" select delete ", " from "},
    {" insert replace merge ", " into "},
    {" update call truncate copy ", NULL}, /* the table comes next */
    {" create alter drop lock ", " table "},
    {" begin start commit rollback savepoint release end abort set reset show "
     "use do explain analyze vacuum listen unlisten notify prepare execute "
     "deallocate declare fetch close grant revoke refresh discard values load "
     "unlock kill ",
     ""},
};

struct parser {
  struct hitrace__text rest;
  enum hitrace__dialect dialect;
  struct hitrace__token token;
  struct hitrace__token previous;
  int depth; /* in parentheses */
};

static bool is_symbol(struct hitrace__token token, char symbol) {
  return token.type == HITRACE__TOKEN_SYMBOL && token.text.data[0] == symbol;
}

static bool is_name(struct hitrace__token token) {
  return token.type == HITRACE__TOKEN_WORD ||
         token.type == HITRACE__TOKEN_QUOTED_NAME;
}

/* Returns false at the end of the first statement. */
static bool advance(struct parser *parser) {
  parser->previous = parser->token;
  parser->token = hitrace__next_token(&parser->rest, parser->dialect);
  parser->depth += is_symbol(parser->token, '(');
  parser->depth -= is_symbol(parser->token, ')');
  return parser->token.type != HITRACE__TOKEN_END &&
         !is_symbol(parser->token, ';');
}

static void go_to_operation(struct parser *parser) {
  while (advance(parser) && is_symbol(parser->token, '(')) {
  }
  if (!hitrace__is_keyword(parser->token, " with ")) return;
  const int depth = parser->depth;
  const char *verbs = " select insert update delete merge ";
  while (advance(parser) && !(parser->depth == depth &&
                              hitrace__is_keyword(parser->token, verbs))) {
  }
}

/* Stops on the word before the table. What is in parentheses, such as
 * extract(year from x), counts only if the query selects from it. */
static bool go_to_table(struct parser *parser, const char *before_table) {
  int depth = parser->depth;
  while (advance(parser) && parser->depth >= depth) {
    if (parser->depth > depth ||
        !hitrace__is_keyword(parser->token, before_table) ||
        hitrace__is_keyword(parser->previous, " distinct ")) {
      continue;
    }
    struct parser ahead = *parser;
    if (!advance(&ahead) || !is_symbol(ahead.token, '(')) return true;
    *parser = ahead;
    depth = parser->depth;
  }
  return false;
}

static size_t append(char *out, size_t size, struct hitrace__text text) {
  text = hitrace__cut(text, HITRACE__MAX_SUMMARY_SIZE - size);
  memcpy(out + size, text.data, text.size);
  return size + text.size;
}

/* With its schema, and without quotes. */
static size_t append_table(struct parser *parser, char *out, size_t size) {
  const char *modifiers = " only table if not exists low_priority ignore ";
  while (advance(parser) && hitrace__is_keyword(parser->token, modifiers)) {
  }
  const char *separator = " ";
  while (is_name(parser->token)) {
    struct hitrace__text name = parser->token.text;
    if (parser->token.type == HITRACE__TOKEN_QUOTED_NAME && name.size >= 2) {
      const bool is_closed = name.data[name.size - 1] == name.data[0];
      name = hitrace__text_at(name.data + 1, name.size - 1 - is_closed);
    }
    size = append(out, append(out, size, hitrace__text_of(separator)), name);
    if (!advance(parser) || !is_symbol(parser->token, '.')) break;
    advance(parser);
    separator = ".";
  }
  return size;
}

size_t hitrace__summarise_query(struct hitrace__text sql,
                                enum hitrace__dialect dialect,
                                char out[HITRACE__MAX_SUMMARY_SIZE]) {
  struct parser parser = {.rest = sql, .dialect = dialect};
  go_to_operation(&parser);
  for (size_t at = 0; at < sizeof operations / sizeof *operations; at++) {
    if (!hitrace__is_keyword(parser.token, operations[at].words)) continue;
    size_t size = 0;
    for (; size < parser.token.text.size; size++) {
      out[size] = hitrace__lower_ascii(parser.token.text.data[size]);
    }
    const char *before_table = operations[at].before_table;
    const bool has_table =
        before_table == NULL || go_to_table(&parser, before_table);
    return has_table ? append_table(&parser, out, size) : size;
  }
  return 0;
}

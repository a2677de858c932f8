/* Splits SQL into tokens, exactly enough to tell literals from the rest. */
#ifndef HITRACE_CORE_QUERY_TOKENS_H
#define HITRACE_CORE_QUERY_TOKENS_H

#include "common/text.h"

enum hitrace__dialect { HITRACE__POSTGRESQL, HITRACE__MYSQL };

enum hitrace__token_type {
  HITRACE__TOKEN_END,
  HITRACE__TOKEN_WORD,
  HITRACE__TOKEN_QUOTED_NAME,
  HITRACE__TOKEN_LITERAL,
  /* A literal or comment whose end depends on the server's settings. It takes
   * all the rest of the query. */
  HITRACE__TOKEN_AMBIGUOUS,
  /* An operator, punctuation or a placeholder. */
  HITRACE__TOKEN_SYMBOL,
};

struct hitrace__token {
  enum hitrace__token_type type;
  struct hitrace__text text;
  /* Whether blanks or comments came before it. */
  bool follows_gap;
};

/* Unlike tolower(), the same in every locale. */
static inline char hitrace__lower_ascii(char byte) {
  return (char)(byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte);
}

/* Takes the next token off the front of `rest`. */
struct hitrace__token hitrace__next_token(struct hitrace__text *rest,
                                          enum hitrace__dialect dialect);

/* Whether `token` is one of `words`, which are lower case, each with a space
 * on either side. */
bool hitrace__is_keyword(struct hitrace__token token, const char *words);

#endif

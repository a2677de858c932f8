/* Finds a chain's id in whatever a user pasted. */
#ifndef HITRACE_CLI_CHAIN_ID_H
#define HITRACE_CLI_CHAIN_ID_H

#include <stdbool.h>

/* The lower-case hex digits of a chain id or a trace id, or of the start of
 * one. Empty if there is none. */
struct hitrace__typed_id {
  char digits[33];
  /* The text has several ids, and nothing says which is the chain's. */
  bool is_ambiguous;
};

struct hitrace__typed_id hitrace__find_typed_id(const char *text);

#endif

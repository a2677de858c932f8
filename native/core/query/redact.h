/* Takes the literals out of SQL and out of a database's error messages. Also
 * the binding named "query". */
#ifndef HITRACE_CORE_QUERY_REDACT_H
#define HITRACE_CORE_QUERY_REDACT_H

#include "core/query/summary.h"

enum {
  /* What comes later in a query or a message is never read. */
  HITRACE__MAX_QUERY_INPUT = 16384,
  /* What fits in an attribute. */
  HITRACE__MAX_REDACTED_SIZE = HITRACE__MAX_NAME_SIZE,
};

/* Replaces each literal with ?, and each run of blanks and comments with one
 * space. A result that leaves out the query's end finishes with an ellipsis.
 * Returns the size. */
size_t hitrace__redact_query(struct hitrace__text sql,
                             enum hitrace__dialect dialect,
                             char out[HITRACE__MAX_REDACTED_SIZE]);

/* Replaces with ? each number, all from the first quote or brace to the last,
 * and all after a colon. Servers do not escape what they quote, so nothing
 * finer is safe. Returns the size. */
size_t hitrace__redact_message(struct hitrace__text message,
                               char out[HITRACE__MAX_REDACTED_SIZE]);

struct hitrace__query_binding {
  size_t (*summarise)(struct hitrace__text sql, enum hitrace__dialect dialect,
                      char *out);
  size_t (*redact_query)(struct hitrace__text sql,
                         enum hitrace__dialect dialect, char *out);
  size_t (*redact_message)(struct hitrace__text message, char *out);
};
extern const struct hitrace__query_binding hitrace__query_table;

#endif

/* Names a query after its operation and its table, as in "select orders". */
#ifndef HITRACE_CORE_QUERY_SUMMARY_H
#define HITRACE_CORE_QUERY_SUMMARY_H

#include "core/query/tokens.h"

enum { HITRACE__MAX_SUMMARY_SIZE = 160 };

/* Returns the size, which is 0 if `sql` starts with no operation we know. */
size_t hitrace__summarise_query(struct hitrace__text sql,
                                enum hitrace__dialect dialect,
                                char out[HITRACE__MAX_SUMMARY_SIZE]);

#endif

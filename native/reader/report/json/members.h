/* The members that several of the command's JSON objects have. */
#ifndef HITRACE_READER_MEMBERS_H
#define HITRACE_READER_MEMBERS_H

#include "reader/analysis/questions/routes.h"
#include "reader/model/json.h"

/* Writes the key and `bracket`, which opens an object or an array. */
void hitrace__json_open(struct hitrace__output *out, const char *key,
                        char bracket);
void hitrace__json_string(struct hitrace__output *out, const char *key,
                          const char *value);
void hitrace__json_bool(struct hitrace__output *out, const char *key,
                        bool value);
void hitrace__json_chain_id(struct hitrace__output *out, const char *key,
                            uint64_t chain);

/* From "chainId" to "error". "startNs" counts from `origin_ns`. */
void hitrace__json_summary(struct hitrace__output *out, uint64_t chain,
                           const struct hitrace__summary *summary,
                           int64_t origin_ns);
void hitrace__json_cause(struct hitrace__output *out,
                         const struct hitrace__cause *cause);
/* "causes", with their two means under the given keys. */
void hitrace__json_cause_changes(struct hitrace__output *out,
                                 const struct hitrace__cause_change *changes,
                                 size_t count, const char *from_key,
                                 const char *to_key);
/* Its name, and whichever it has of its path, arguments and annotations. */
void hitrace__json_slice(struct hitrace__output *out,
                         const struct hitrace__slice *slice);

/* Writes `compact` indented by two spaces, and frees it. */
void hitrace__put_indented(struct hitrace__output *out,
                           struct hitrace__output *compact);

#endif

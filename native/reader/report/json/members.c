#include "reader/report/json/members.h"

#include <stdlib.h>

#include "reader/model/stack.h"

void hitrace__json_open(struct hitrace__output *out, const char *key,
                        char bracket) {
  hitrace__json_key(out, key);
  hitrace__put_char(out, bracket);
}

void hitrace__json_string(struct hitrace__output *out, const char *key,
                          const char *value) {
  hitrace__json_name(out, key, hitrace__text_of(value));
}

void hitrace__json_bool(struct hitrace__output *out, const char *key,
                        bool value) {
  hitrace__json_key(out, key);
  hitrace__put(out, value ? "true" : "false");
}

void hitrace__json_chain_id(struct hitrace__output *out, const char *key,
                            uint64_t chain) {
  hitrace__json_hex(out, key, chain, HITRACE__CHAIN_DIGITS);
}

void hitrace__json_summary(struct hitrace__output *out, uint64_t chain,
                           const struct hitrace__summary *summary,
                           int64_t origin_ns) {
  hitrace__json_chain_id(out, "chainId", chain);
  hitrace__json_name(out, "name", hitrace__label_text(summary->name));
  hitrace__json_text(out, "path", hitrace__label_text(summary->path));
  hitrace__json_count(out, "startNs",
                      hitrace__elapsed(origin_ns, summary->first_ns));
  hitrace__json_count(out, "durationNs", hitrace__summary_ns(summary));
  hitrace__json_string(out, "outcome", hitrace__outcome_name(summary->outcome));
  hitrace__json_string(out, "status", hitrace__status_name(summary->status));
  if (summary->status < HITRACE__STATUS_RECOVERED) return;
  hitrace__json_name(out, "failedSlice",
                     hitrace__label_text(summary->failed_slice));
  hitrace__json_name(out, "error", hitrace__label_text(summary->error));
}

static void put_cause_name(struct hitrace__output *out,
                           const struct hitrace__cause *cause) {
  hitrace__json_string(out, "kind", hitrace__cause_kind_name(cause->kind));
  hitrace__json_name(out, "name", hitrace__label_text(cause->name));
}

void hitrace__json_cause(struct hitrace__output *out,
                         const struct hitrace__cause *cause) {
  put_cause_name(out, cause);
  hitrace__json_count(out, "ns", cause->ns);
  hitrace__json_count(out, "count", cause->count);
  if (cause->by_chain != 0)
    hitrace__json_chain_id(out, "byChainId", cause->by_chain);
  hitrace__json_text(out, "byName", hitrace__label_text(cause->by_name));
  if (cause->stack != NULL) hitrace__json_stack(out, cause->stack);
}

void hitrace__json_cause_changes(struct hitrace__output *out,
                                 const struct hitrace__cause_change *changes,
                                 size_t count, const char *from_key,
                                 const char *to_key) {
  hitrace__json_open(out, "causes", '[');
  for (size_t at = 0; at < count; at++) {
    hitrace__json_row(out);
    put_cause_name(out, changes[at].cause);
    hitrace__json_int(out, "deltaNs", changes[at].delta_ns);
    hitrace__json_count(out, from_key, changes[at].from_ns);
    hitrace__json_count(out, to_key, changes[at].to_ns);
    hitrace__put_char(out, '}');
  }
  hitrace__put_char(out, ']');
}

void hitrace__json_slice(struct hitrace__output *out,
                         const struct hitrace__slice *slice) {
  hitrace__json_name(out, "name", slice->name);
  hitrace__json_text(out, "path", hitrace__request_path(slice));
  hitrace__json_text(out, "args", hitrace__event_details(&slice->begin).args);
  hitrace__json_annotations(out, slice);
}

static void start_line(struct hitrace__output *out, size_t depth) {
  hitrace__put_char(out, '\n');
  hitrace__pad_from(out, out->size, 2 * depth);
}

void hitrace__put_indented(struct hitrace__output *out,
                           struct hitrace__output *compact) {
  const char *json = compact->data;
  size_t depth = 0;
  out->failed |= compact->failed;
  for (size_t at = 0; at < compact->size && !compact->failed; at++) {
    const size_t start = at;
    const char first = json[at];
    if (first == '"') {
      while (json[++at] != '"') at += json[at] == '\\';
    } else if (first == '}' || first == ']') {
      start_line(out, --depth);
    } else if ((first == '{' && json[at + 1] == '}') ||
               (first == '[' && json[at + 1] == ']')) {
      at++;
    }
    hitrace__put_bytes(out, json + start, at + 1 - start);
    if (json[at] == '{' || json[at] == '[') start_line(out, ++depth);
    if (first == ',') start_line(out, depth);
    if (first == ':') hitrace__put_char(out, ' ');
  }
  hitrace__put_char(out, '\n');
  free(compact->data);
}

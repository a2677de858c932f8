/* Redacting any text stays within its limits. And whatever the
 * text is, it never shows when it is quoted as a literal. */
#include "core/query/redact.h"
#include "support/fuzz.h"

static void check_any(struct hitrace__text text,
                      enum hitrace__dialect dialect) {
  char summary[HITRACE__MAX_SUMMARY_SIZE];
  CHECK(hitrace__summarise_query(text, dialect, summary) <= sizeof summary);
  char out[HITRACE__MAX_REDACTED_SIZE];
  CHECK(hitrace__redact_message(text, out) <= sizeof out);
  CHECK(hitrace__redact_query(text, dialect, out) <= sizeof out);
}

/* As a server in either of its modes would want it. */
static void check_literal(struct hitrace__text text,
                          enum hitrace__dialect dialect, bool has_escapes) {
  char *sql = malloc(2 * text.size + sizeof "do '' + x");
  CHECK(sql != NULL);
  char *end = stpcpy(sql, "do '");
  for (size_t at = 0; at < text.size; at++) {
    const char byte = text.data[at];
    if (byte == '\'' || (has_escapes && byte == '\\')) {
      *end++ = has_escapes ? '\\' : '\'';
    }
    *end++ = byte;
  }
  end = stpcpy(end, "' + x");
  char out[HITRACE__MAX_REDACTED_SIZE];
  const struct hitrace__text got = hitrace__text_at(
      out, hitrace__redact_query(hitrace__text_at(sql, (size_t)(end - sql)),
                                 dialect, out));
  CHECK(hitrace__text_equal(got, hitrace__text_of("do ? + x")) ||
        hitrace__text_equal(got, hitrace__text_of("do ?\xe2\x80\xa6")));
  free(sql);
}

void fuzz(struct input input) {
  const enum hitrace__dialect dialect = take_choice(&input, 2);
  const struct hitrace__text text = hitrace__text_at(input.bytes, input.size);
  check_any(text, dialect);
  if (2 * text.size >= HITRACE__MAX_QUERY_INPUT - sizeof "do '' + x") return;
  check_literal(text, dialect, false);
  check_literal(text, dialect, true);
}

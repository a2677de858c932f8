#include "cli/chain_id.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>

#define HEX "[0-9a-f]"
/* Quotes, brackets and punctuation that get copied with an id. */
#define AROUND "[^0-9a-z/_-]*"
#define BEFORE "(^|[^0-9a-z/-])"
#define AFTER "($|[^0-9a-z/-])"
#define UUID HEX "{8}-" HEX "{4}-" HEX "{4}-" HEX "{4}-" HEX "{12}"
#define WHOLE_ID "(" HEX "{15}|" HEX "{32}|" UUID ")"

/* The first that matches decides. In each, the id is the second group. */
static const char *const forms[] = {
    "^" AROUND "(0x)?(" HEX "{1,32}|" UUID ")" AROUND "$",
    /* The prefix of a log line or a marker, alone and then in its line. */
    "^" AROUND "(h:)?\\[?(" HEX "{1,15})([ ,]+" HEX "{1,7}){0,2}(].*|" AROUND
    ")$",
    "(\\[)(" HEX "{15})([ ,]+" HEX "{1,7}){0,2}]",
    /* A traceparent. */
    "(^|[^0-9a-z])" HEX "{2}-(" HEX "{32})-" HEX "{16}-" HEX "{2}",
    /* A field of a structured log line. */
    "(chain|trace)[_. -]?id[^0-9a-z]+" WHOLE_ID AFTER,
    BEFORE WHOLE_ID AFTER,
};

enum { FORM_COUNT = sizeof forms / sizeof *forms, ID_GROUP = 2 };

/* Moves `*rest` past the id, if it has one of this form. */
static bool match(const char *form, const char **rest,
                  struct hitrace__typed_id *id) {
  const char *text = *rest;
  regex_t pattern;
  regmatch_t groups[ID_GROUP + 1];
  if (regcomp(&pattern, form, REG_EXTENDED | REG_ICASE) != 0) return false;
  const bool found = regexec(&pattern, text, ID_GROUP + 1, groups, 0) == 0;
  regfree(&pattern);
  if (!found) return false;
  *id = (struct hitrace__typed_id){0};
  char *digit = id->digits;
  for (regoff_t at = groups[ID_GROUP].rm_so; at < groups[ID_GROUP].rm_eo;
       at++) {
    if (text[at] != '-') *digit++ = (char)tolower((unsigned char)text[at]);
  }
  *rest += groups[ID_GROUP].rm_eo;
  return true;
}

struct hitrace__typed_id hitrace__find_typed_id(const char *text) {
  struct hitrace__typed_id id = {0};
  for (size_t at = 0; at < FORM_COUNT - 1; at++) {
    if (match(forms[at], &text, &id)) return id;
  }
  /* An id with nothing to mark it must be the only one. */
  const char *bare = forms[FORM_COUNT - 1];
  struct hitrace__typed_id other;
  if (!match(bare, &text, &id)) return id;
  while (match(bare, &text, &other)) {
    if (strcmp(id.digits, other.digits) != 0) {
      return (struct hitrace__typed_id){.is_ambiguous = true};
    }
  }
  return id;
}

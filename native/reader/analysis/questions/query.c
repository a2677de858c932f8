#include "reader/analysis/questions/query.h"

#include <stdlib.h>

#include "reader/analysis/title.h"

static bool is_blank(char byte) {
  return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

/* Without the blanks and quotes that a script or a copy leaves around it. */
static struct hitrace__text bare(struct hitrace__text text) {
  while (text.size != 0 && is_blank(text.data[text.size - 1])) text.size--;
  while (text.size != 0 && is_blank(text.data[0])) {
    text = hitrace__text_at(text.data + 1, text.size - 1);
  }
  const bool is_quoted = text.size >= 2 &&
                         (text.data[0] == '"' || text.data[0] == '\'') &&
                         text.data[text.size - 1] == text.data[0];
  return is_quoted ? hitrace__text_at(text.data + 1, text.size - 2) : text;
}

const char *hitrace__query_name(struct hitrace__query *query,
                                const char *glob) {
  if (query->name.size != 0) {
    return "give one name or pattern, as in --name 'GET /cart/*'";
  }
  query->name = bare(hitrace__text_of(glob));
  if (query->name.size != 0) return NULL;
  return "expected a chain's name or a pattern, as in --name 'GET /cart/*'";
}

const char *hitrace__query_where(struct hitrace__query *query,
                                 const char *condition) {
  const struct hitrace__text text = bare(hitrace__text_of(condition));
  const char *equals = memchr(text.data, '=', text.size);
  const size_t before = equals != NULL ? (size_t)(equals - text.data) : 0;
  const struct hitrace__text key = bare(hitrace__text_at(text.data, before));
  if (equals == NULL || key.size == 0)
    return "expected KEY=VALUE, as in --where tenant=acme";
  if (strchr("!<>~", key.data[key.size - 1]) != NULL || equals[1] == '=') {
    return "only one plain = can compare, as in --where tenant=acme";
  }
  if (query->where_count == HITRACE__MAX_CONDITIONS) {
    return "--where can be given at most 32 times";
  }
  query->where[query->where_count++] = (struct hitrace__condition){
      key, bare(hitrace__text_at(equals + 1, text.size - before - 1))};
  return NULL;
}

static size_t after_character(struct hitrace__text text, size_t at) {
  do at++;
  while (at < text.size && (text.data[at] & 0xc0) == 0x80);
  return at;
}

/* Only the latest * is ever tried again, so no pattern can take long. */
static bool fits(struct hitrace__text glob, struct hitrace__text text) {
  size_t in_glob = 0;
  size_t after_star = 0;
  size_t star_end = 0;
  for (size_t at = 0; at < text.size;) {
    const int wanted = in_glob < glob.size ? glob.data[in_glob++] : INT32_MIN;
    if (wanted == '*') {
      after_star = in_glob;
      star_end = at;
    } else if (wanted == '?') {
      at = after_character(text, at);
    } else if (wanted == text.data[at]) {
      at++;
    } else if (after_star != 0) {
      in_glob = after_star;
      at = star_end = after_character(text, star_end);
    } else {
      return false;
    }
  }
  while (in_glob < glob.size && glob.data[in_glob] == '*') in_glob++;
  return in_glob == glob.size;
}

/* People copy what they are shown, which for a request with no route has its
 * path. */
static bool has_name(struct hitrace__text glob,
                     const struct hitrace__summary *summary) {
  struct hitrace__title title;
  return fits(glob, hitrace__label_text(summary->name)) ||
         fits(glob,
              hitrace__title_of(hitrace__label_text(summary->name),
                                hitrace__label_text(summary->path), &title));
}

static bool is_value(const struct hitrace__attribute *attribute,
                     struct hitrace__text value) {
  if (attribute->type == HITRACE__VALUE_STRING) {
    return hitrace__text_equal(attribute->string, value);
  }
  struct hitrace__output out = {0};
  hitrace__put_attribute_value(&out, attribute);
  const bool is_equal =
      hitrace__text_equal(hitrace__text_at(out.data, out.size), value);
  free(out.data);
  return is_equal;
}

static bool meets(const struct hitrace__attribute *attribute,
                  const struct hitrace__condition *condition) {
  if (!hitrace__text_equal(attribute->key, condition->key)) return false;
  struct hitrace__text elements = attribute->elements;
  struct hitrace__attribute element;
  while (hitrace__next_element(&elements, &element)) {
    if (is_value(&element, condition->value)) return true;
  }
  return is_value(attribute, condition->value);
}

struct hitrace__askable hitrace__askable_of(
    const struct hitrace__slice *slice) {
  struct hitrace__askable askable = {.attributes = slice->attributes};
  if (slice->begin.fields.size != 0) {
    askable.arguments = hitrace__event_details(&slice->begin).args;
  }
  return askable;
}

bool hitrace__next_askable(struct hitrace__askable *askable,
                           struct hitrace__attribute *attribute) {
  if (hitrace__next_attribute(&askable->attributes, attribute)) return true;
  for (struct hitrace__text *rest = &askable->arguments; rest->size != 0;) {
    const char *start = rest->data;
    const char *comma = memchr(start, ',', rest->size);
    const size_t size = comma != NULL ? (size_t)(comma - start) : rest->size;
    const size_t taken = size + (comma != NULL);
    *rest = hitrace__text_at(start + taken, rest->size - taken);
    const char *equals = memchr(start, '=', size);
    if (equals == NULL) continue;
    const size_t before = (size_t)(equals - start);
    *attribute = (struct hitrace__attribute){
        .key = bare(hitrace__text_at(start, before)),
        .type = HITRACE__VALUE_STRING,
        .string = bare(hitrace__text_at(equals + 1, size - before - 1))};
    return true;
  }
  return false;
}

static bool meets_every_condition(const struct hitrace__query *query,
                                  const struct hitrace__match *match) {
  return match->conditions == (UINT64_C(1) << query->where_count) - 1;
}

void hitrace__match_take(struct hitrace__match *match,
                         const struct hitrace__query *query,
                         const struct hitrace__summary *summary,
                         const struct hitrace__event *event) {
  if (query->name.size != 0 && summary->named && !match->name_is_judged) {
    match->name_is_judged = true;
    match->has_name = has_name(query->name, summary);
  }
  /* Until a slice closes, a later value can replace an earlier one. */
  if (meets_every_condition(query, match) || !hitrace__closes_slice(event)) {
    return;
  }
  struct hitrace__askable askable = hitrace__askable_of(event->slice);
  struct hitrace__attribute attribute;
  while (hitrace__next_askable(&askable, &attribute)) {
    for (size_t at = 0; at < query->where_count; at++) {
      if (meets(&attribute, &query->where[at])) match->conditions |= 1U << at;
    }
  }
}

bool hitrace__is_in_scope(const struct hitrace__query *query,
                          const struct hitrace__match *match) {
  return (query->name.size == 0 || match->has_name) &&
         meets_every_condition(query, match);
}

bool hitrace__stands_out(const struct hitrace__query *query,
                         const struct hitrace__summary *summary) {
  return (query->failed && hitrace__went_wrong(summary)) ||
         (query->by_duration &&
          hitrace__summary_ns(summary) > query->slower_than_ns);
}

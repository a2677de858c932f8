#include "reader/report/text/details.h"

#include <inttypes.h>

const char *hitrace__joined(struct hitrace__terminal *terminal,
                            const char *first, const char *between,
                            const char *second) {
  return hitrace__phrase(terminal, "%s%s%s", first,
                         *first && *second ? between : "", second);
}

const char *hitrace__shown_label(struct hitrace__terminal *terminal,
                                 const struct hitrace__label *label) {
  return hitrace__shown(terminal, hitrace__label_text(label));
}

const char *hitrace__slice_title(struct hitrace__terminal *terminal,
                                 const struct hitrace__slice *slice) {
  return hitrace__shown_title(terminal, slice->name,
                              hitrace__request_path(slice));
}

const char *hitrace__chain_title(struct hitrace__terminal *terminal,
                                 const struct hitrace__summary *summary) {
  const struct hitrace__text name = hitrace__label_text(summary->name);
  if (name.size == 0 && summary->slices == 0) return "(no slices)";
  return hitrace__shown_title(terminal, name,
                              hitrace__label_text(summary->path));
}

const char *hitrace__chain_state(const struct hitrace__summary *summary) {
  if (summary->outcome == HITRACE__OUTCOME_END_LOST) return "end lost";
  if (summary->outcome != HITRACE__OUTCOME_ENDED) {
    return hitrace__outcome_name(summary->outcome);
  }
  return summary->status != HITRACE__STATUS_OK
             ? hitrace__status_name(summary->status)
             : "";
}

static bool starts_with(struct hitrace__text text, const char *start) {
  return text.size >= strlen(start) &&
         memcmp(text.data, start, strlen(start)) == 0;
}

/* What integrations put on every slice of their kind, and what we show in other
 * ways. */
static bool is_routine(struct hitrace__text key) {
  static const char *const namespaces[] = {
      "http.",    "url.",  "server.",    "client.",     "network.",
      "db.",      "rpc.",  "messaging.", "user_agent.", "error.type",
      "hitrace.", "code.", "process.",
  };
  if (starts_with(key, "db.query.text")) return false;
  for (size_t at = 0; at < sizeof namespaces / sizeof *namespaces; at++) {
    if (starts_with(key, namespaces[at])) return true;
  }
  return false;
}

const char *hitrace__shown_attributes(struct hitrace__terminal *terminal,
                                      struct hitrace__text attributes,
                                      bool whole) {
  struct hitrace__output raw = {0};
  struct hitrace__attribute attribute;
  while (hitrace__next_attribute(&attributes, &attribute)) {
    if (!whole && is_routine(attribute.key)) continue;
    if (raw.size != 0) hitrace__put(&raw, ", ");
    hitrace__put_bytes(&raw, attribute.key.data, attribute.key.size);
    hitrace__put_char(&raw, '=');
    hitrace__put_attribute_value(&raw, &attribute);
  }
  return hitrace__shown_output(terminal, &raw);
}

const char *hitrace__source_place(struct hitrace__terminal *terminal,
                                  const struct hitrace__slice *slice) {
  const char *file = hitrace__shown(
      terminal, hitrace__slice_attribute(slice, "code.file.path").string);
  const int64_t line =
      hitrace__slice_attribute(slice, "code.line.number").integer;
  const char *slash = strrchr(file, '/');
  if (slash != NULL) file = slash + 1;
  if (*file == '\0' || line == 0) return file;
  return hitrace__phrase(terminal, "%s:%" PRId64, file, line);
}

const char *hitrace__slice_details(struct hitrace__terminal *terminal,
                                   const struct hitrace__slice *slice,
                                   bool whole) {
  if (slice == NULL) return "";
  const char *details = hitrace__joined(
      terminal,
      hitrace__shown(terminal, hitrace__event_details(&slice->begin).args),
      ", ", hitrace__shown_attributes(terminal, slice->attributes, whole));
  const char *place = hitrace__source_place(terminal, slice);
  if (*place == '\0') return details;
  return hitrace__joined(terminal, details, ", ",
                         hitrace__phrase(terminal, "at %s", place));
}

const char *hitrace__next_stack_line(struct hitrace__terminal *terminal,
                                     struct hitrace__text *stack) {
  if (stack->size == 0) return NULL;
  const char *end = memchr(stack->data, '\n', stack->size);
  const size_t size = end != NULL ? (size_t)(end - stack->data) : stack->size;
  const char *line =
      hitrace__shown(terminal, hitrace__text_at(stack->data, size));
  const size_t used = size + (end != NULL);
  *stack = hitrace__text_at(stack->data + used, stack->size - used);
  return line + strspn(line, " ");
}

const char *hitrace__shown_cause(struct hitrace__terminal *terminal,
                                 const struct hitrace__cause *cause) {
  struct hitrace__output raw = {0};
  hitrace__put_cause(&raw, cause);
  /* Its own code and its waits come in as many pieces as it has children. */
  if (cause->count > 1 && cause->kind != HITRACE__CAUSE_CPU &&
      cause->kind != HITRACE__CAUSE_WAIT) {
    hitrace__put(&raw, ", ");
    hitrace__put(&raw, hitrace__counted(cause->count, "time", NULL).text);
  }
  return hitrace__shown_output(terminal, &raw);
}

void hitrace__draw_stack(struct hitrace__terminal *terminal,
                         const struct hitrace__stack *stack, int indent,
                         size_t limit) {
  const struct hitrace__frame *culprit = hitrace__culprit(stack);
  for (size_t at = 0; stack != NULL && at < stack->count; at++) {
    const struct hitrace__frame *frame = &stack->frames[at];
    if (at >= limit && frame != culprit) continue;
    if (at > limit) hitrace__paragraph(terminal, HITRACE__DIM, indent, "...");
    struct hitrace__output raw = {0};
    hitrace__put_frame(&raw, frame);
    hitrace__paragraph(terminal,
                       frame == culprit ? HITRACE__PLAIN : HITRACE__DIM, indent,
                       "at %s", hitrace__shown_output(terminal, &raw));
  }
}

#include "reader/report/text/remarks.h"

#include "reader/report/text/details.h"

enum { STACK_LINES = 4 };

static void remark(const struct hitrace__remarks *remarks,
                   enum hitrace__style style, const char *text) {
  if (*text != '\0') remarks->draw(remarks->context, style, text);
}

static void remark_on_message(const struct hitrace__remarks *remarks,
                              const struct hitrace__event *event) {
  struct hitrace__terminal *terminal = remarks->terminal;
  const struct hitrace__details details = hitrace__event_details(event);
  const char *name = hitrace__shown(terminal, event->name);
  const char *text = hitrace__shown(terminal, details.text);
  if (event->type == HITRACE__READ_APP_EVENT) {
    remark(remarks, HITRACE__PLAIN,
           hitrace__phrase(terminal, "event %s/%s %s",
                           hitrace__shown(terminal, details.category), name,
                           text));
    return;
  }
  const char level = hitrace__log_letter(event);
  const enum hitrace__style style = level == 'E' || level == 'F' ? HITRACE__RED
                                    : level == 'W' ? HITRACE__YELLOW
                                                   : HITRACE__PLAIN;
  remark(remarks, style,
         hitrace__phrase(terminal, "%c %s: %s", level, name, text));
}

static void remark_on_events(const struct hitrace__remarks *remarks,
                             const struct hitrace__slice *slice) {
  struct hitrace__terminal *terminal = remarks->terminal;
  struct hitrace__slice_event event;
  for (struct hitrace__text rest = slice->events;
       hitrace__next_slice_event(&rest, &event);) {
    const uint64_t ns = hitrace__elapsed(remarks->origin_ns, event.time_ns);
    remark(remarks, HITRACE__PLAIN,
           hitrace__phrase(
               terminal, "@%s %s %s", hitrace__duration(ns).text,
               hitrace__shown(terminal, event.name),
               hitrace__shown_attributes(terminal, event.attributes, true)));
  }
  for (struct hitrace__text rest = slice->links;
       hitrace__next_slice_event(&rest, &event);) {
    struct hitrace__output raw = {0};
    hitrace__put(&raw, "linked to trace ");
    hitrace__put_trace_id(&raw, event.trace);
    remark(remarks, HITRACE__DIM, hitrace__shown_output(terminal, &raw));
  }
  if (!hitrace__has_dropped(slice)) return;
  remark(
      remarks, HITRACE__YELLOW,
      hitrace__phrase(
          terminal, "dropped past its limits: %s, %s, %s",
          hitrace__counted(slice->dropped.attributes, "attribute", NULL).text,
          hitrace__counted(slice->dropped.events, "event", NULL).text,
          hitrace__counted(slice->dropped.links, "link", NULL).text));
}

/* The error and each of its causes keep their first frames. An error that
 * fails one slice after another on its way out gets its stack once. */
static void remark_on_stack(struct hitrace__remarks *remarks,
                            const struct hitrace__slice *slice) {
  if (hitrace__text_equal(slice->stack, remarks->stack)) return;
  struct hitrace__terminal *terminal = remarks->terminal;
  const char *error = hitrace__shown(terminal, slice->error);
  struct hitrace__text rest = remarks->stack = slice->stack;
  int frames = 0;
  for (const char *line;
       (line = hitrace__next_stack_line(terminal, &rest)) != NULL;) {
    const bool is_frame = strncmp(line, "at ", 3) == 0;
    const bool is_ours =
        is_frame && strstr(line, "/node_modules/hitrace/") != NULL;
    frames = is_frame ? frames + !is_ours : 0;
    if (strcmp(line, error) == 0 ||
        (!remarks->whole && (is_ours || frames > STACK_LINES)))
      continue;
    remark(remarks, HITRACE__DIM,
           hitrace__phrase(terminal, "%s%s", is_frame ? "  " : "", line));
  }
}

void hitrace__remark_on(struct hitrace__remarks *remarks,
                        const struct hitrace__event *event) {
  struct hitrace__terminal *terminal = remarks->terminal;
  const struct hitrace__slice *slice = event->slice;
  if (slice == NULL) {
    remark_on_message(remarks, event);
    return;
  }
  if (slice->failed) {
    remark(remarks, HITRACE__RED,
           hitrace__joined(terminal, "failed", ": ",
                           hitrace__shown(terminal, slice->error)));
    remark_on_stack(remarks, slice);
  } else if (slice->cancelled) {
    remark(remarks, HITRACE__YELLOW,
           hitrace__joined(terminal, "cancelled", ": ",
                           hitrace__shown(terminal, slice->cancel_reason)));
  }
  static const char *const outcomes[] = {
      [HITRACE__OUTCOME_OPEN] = "",
      [HITRACE__OUTCOME_ENDED] = "",
      [HITRACE__OUTCOME_RUNNING] = "still running",
      [HITRACE__OUTCOME_UNFINISHED] = "unfinished",
      [HITRACE__OUTCOME_END_LOST] = "its end was lost",
  };
  remark(remarks, HITRACE__YELLOW, outcomes[slice->outcome]);
  remark(remarks, HITRACE__DIM,
         hitrace__slice_details(terminal, slice, remarks->whole));
  remark_on_events(remarks, slice);
}

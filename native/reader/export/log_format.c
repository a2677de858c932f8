/* Log lines, laid out as the process itself prints them. */
#include <time.h>

#include "common/log_escape.h"
#include "reader/base/escape.h"
#include "reader/export/export.h"

enum {
  NS_PER_MS = 1000000,
  NS_PER_SECOND = 1000000000,
  ID_WIDTH = 5,
  COLUMN_WIDTH = 31,
  DOMAIN_DIGITS = 5,
  FLAG_DONOT_CREATE_SPAN = 0x02,
  FLAG_DISABLE_LOG = 0x10,
};

struct state {
  time_t second;
  char date[sizeof "12-31 23:59:59."];
};

static void put_time(struct state *state, int64_t wall_ns,
                     struct hitrace__output *out) {
  if (wall_ns < 0) wall_ns = 0;
  const time_t second = wall_ns / NS_PER_SECOND;
  struct tm local;
  if ((second != state->second || state->date[0] == '\0') &&
      localtime_r(&second, &local) != NULL) {
    (void)strftime(state->date, sizeof state->date, "%m-%d %H:%M:%S.", &local);
    state->second = second;
  }
  hitrace__put(out, state->date);
  hitrace__put_padded(out, (uint64_t)wall_ns % NS_PER_SECOND / NS_PER_MS, 3,
                      '0');
}

static void end_column(struct hitrace__output *out, size_t start,
                       size_t width) {
  hitrace__pad_from(out, start, width);
  hitrace__put(out, "  ");
}

/* Text can pass neither for an id prefix nor, in a column, for the next one. */
static void put_words(struct hitrace__output *out, struct hitrace__text text,
                      bool in_column) {
  size_t start = 0;
  for (size_t at = 0; at < text.size; at++) {
    const char *rest = text.data + at;
    const size_t left = text.size - at;
    const bool ends_column =
        in_column && left > 1 && memcmp(rest, "  ", 2) == 0;
    if (!ends_column && !hitrace__mimics_prefix(rest, left)) continue;
    hitrace__put_line(out,
                      (struct hitrace__text){text.data + start, at - start});
    hitrace__put(out, ends_column ? "\\x20" : "\\x5b");
    start = at + 1;
  }
  if (start == text.size) return;
  hitrace__put_line(
      out, (struct hitrace__text){text.data + start, text.size - start});
}

static void put_source(struct hitrace__output *out,
                       const struct hitrace__event *event) {
  hitrace__put(out, hitrace__is_app_log(event) ? "A" : "C");
  for (int digit = DOMAIN_DIGITS - 1; digit >= 0; digit--) {
    hitrace__put_char(
        out, "0123456789ABCDEF"[(event->value.bits >> 4 * digit) & 0xf]);
  }
  hitrace__put_char(out, '/');
  put_words(out, event->name, true);
}

static void put_prefix(struct hitrace__output *out,
                       const struct hitrace__read_id *id) {
  hitrace__put_char(out, '[');
  hitrace__put_hex(out, id->chain, HITRACE__CHAIN_DIGITS);
  if ((id->flags & FLAG_DONOT_CREATE_SPAN) == 0) {
    hitrace__put_char(out, ' ');
    hitrace__put_hex(out, id->span, 0);
    hitrace__put_char(out, ' ');
    hitrace__put_hex(out, id->parent_span, 0);
  }
  hitrace__put_char(out, ']');
}

static void put_event(void *state, const struct hitrace__event *event,
                      struct hitrace__output *out) {
  if (event->type != HITRACE__READ_LOG) return;
  const struct hitrace__thread *thread = event->thread;
  put_time(state, event->wall_ns, out);
  hitrace__put(out, "  ");
  hitrace__put_padded(out, thread->process->unique_pid, ID_WIDTH, ' ');
  hitrace__put_char(out, '-');
  size_t start = out->size;
  hitrace__put_uint(out, thread->unique_tid);
  end_column(out, start, ID_WIDTH);
  start = out->size;
  put_source(out, event);
  end_column(out, start, COLUMN_WIDTH);
  start = out->size;
  put_words(out, hitrace__text_of(thread->process->name), true);
  end_column(out, start, COLUMN_WIDTH);
  hitrace__put_char(out, hitrace__log_letter(event));
  hitrace__put(out, "  ");

  struct hitrace__text message = hitrace__event_details(event).text;
  if (event->id.valid && (event->id.flags & FLAG_DISABLE_LOG) == 0) {
    put_prefix(out, &event->id);
  }
  const size_t own = hitrace__is_app_log(event)
                         ? 0
                         : hitrace__own_words_size(message.data, message.size);
  if (own != 0) {
    hitrace__put_line(out, (struct hitrace__text){message.data, own});
    message = (struct hitrace__text){message.data + own, message.size - own};
  }
  put_words(out, message, false);
  hitrace__put_char(out, '\n');
}

const struct hitrace__format hitrace__log_format = {
    .state_size = sizeof(struct state),
    .event = put_event,
};

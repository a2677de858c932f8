#include "reader/model/json.h"
#include "reader/report/report.h"

/* Past the first, only what failed or is still open gets a row. */
enum { MAX_ROWS = 20000, MAX_URGENT_ROWS = 1000 };

struct waterfall {
  int64_t origin_ns;
  uint64_t rows, urgent_rows, omitted;
};

static void put_row(const struct waterfall *waterfall,
                    const struct hitrace__event *event, uint64_t order,
                    struct hitrace__output *out) {
  const struct hitrace__slice *slice = event->slice;
  const struct hitrace__event *first = slice != NULL ? &slice->begin : event;
  const int64_t end_ns =
      slice != NULL ? hitrace__open_until(slice) : event->time_ns;
  hitrace__put(out, "{\"type\":");
  if (slice != NULL) {
    hitrace__put(out, "\"slice\"");
    hitrace__json_name(out, "name", slice->name);
  } else if (event->type == HITRACE__READ_LOG) {
    hitrace__put(out, "\"log\"");
    hitrace__json_name(out, "name", hitrace__event_details(event).text);
    hitrace__json_text(out, "chainName", hitrace__begun_name(event));
  } else {
    hitrace__put(out, "\"appEvent\"");
    hitrace__json_name(out, "name", event->name);
  }
  hitrace__json_count(out, "order", order);
  hitrace__json_count(out, "start",
                      hitrace__elapsed(waterfall->origin_ns, first->time_ns));
  hitrace__json_count(out, "end",
                      hitrace__elapsed(waterfall->origin_ns, end_ns));
  const struct hitrace__process *process = first->thread->process;
  hitrace__json_count(out, "processIndex", process->index);
  hitrace__json_name(out, "service", hitrace__text_of(process->service));
  hitrace__json_name(out, "host", hitrace__text_of(process->host));
  hitrace__json_thread(out, first->thread);
  hitrace__json_arguments(out, event);
  hitrace__put(out, "},");
}

static void close_slice(struct waterfall *waterfall,
                        const struct hitrace__event *end,
                        struct hitrace__output *out) {
  const struct hitrace__slice *slice = end->slice;
  const uint64_t order = slice->user[0].number;
  const bool urgent = slice->failed || end->type == HITRACE__READ_NO_END;
  if (order <= MAX_ROWS ||
      (urgent && ++waterfall->urgent_rows <= MAX_URGENT_ROWS)) {
    put_row(waterfall, end, order, out);
  } else {
    waterfall->omitted++;
  }
}

static void put_event(void *state, const struct hitrace__event *event,
                      struct hitrace__output *out) {
  struct waterfall *waterfall = state;
  if (hitrace__closes_slice(event)) {
    close_slice(waterfall, event, out);
  } else if (event->slice != NULL) {
    event->slice->user[0].number = ++waterfall->rows;
  } else if (hitrace__is_message(event)) {
    if (++waterfall->rows <= MAX_ROWS) {
      put_row(waterfall, event, waterfall->rows, out);
    } else {
      waterfall->omitted++;
    }
  }
}

static void start(void *state, const struct hitrace__reader *reader,
                  struct hitrace__output *out) {
  struct waterfall *waterfall = state;
  (void)out;
  waterfall->origin_ns = hitrace__reader_overview(reader).started_ns;
}

/* The last object is no row, and has no comma. */
static void finish(void *state, struct hitrace__output *out) {
  const struct waterfall *waterfall = state;
  hitrace__put_char(out, '{');
  hitrace__json_count(out, "omitted", waterfall->omitted);
  hitrace__put_char(out, '}');
}

const struct hitrace__format hitrace__waterfall_format = {
    sizeof(struct waterfall), start, put_event, finish, NULL,
};

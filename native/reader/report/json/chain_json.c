#include "reader/report/json/json_output.h"
#include "reader/report/json/members.h"
#include "reader/report/kept.h"

static void put_slice(struct hitrace__output *out,
                      const struct hitrace__row *row,
                      const struct hitrace__slice *slice) {
  hitrace__json_slice_id(out, "sliceId", slice->id);
  hitrace__json_slice(out, slice);
  hitrace__json_text(out, "kind",
                     hitrace__text_of(hitrace__kind_name(&slice->begin)));
  hitrace__json_count(out, "durationNs",
                      hitrace__elapsed(row->start_ns, row->end_ns));
  hitrace__json_string(out, "outcome", hitrace__outcome_name(slice->outcome));
  hitrace__json_bool(out, "critical", row->is_critical);
  hitrace__json_bool(out, "failed", slice->failed);
  hitrace__json_text(out, "error", slice->error);
  hitrace__json_thread(out, slice->begin.thread);
}

static void put_message(struct hitrace__output *out,
                        const struct hitrace__event *event) {
  const struct hitrace__details details = hitrace__event_details(event);
  if (event->type == HITRACE__READ_LOG) {
    const char level = hitrace__log_letter(event);
    hitrace__json_string(out, "type", "log");
    hitrace__json_name(out, "level", hitrace__text_at(&level, 1));
    hitrace__json_name(out, "tag", event->name);
  } else {
    hitrace__json_string(out, "type", "appEvent");
    hitrace__json_name(out, "domain", details.category);
    hitrace__json_name(out, "name", event->name);
  }
  hitrace__json_name(out, "text", details.text);
  hitrace__json_thread(out, event->thread);
}

static void put_rows(struct hitrace__output *out,
                     const struct hitrace__chain *chain, bool of_slices,
                     int64_t origin_ns) {
  hitrace__json_open(out, of_slices ? "slices" : "messages", '[');
  for (size_t at = 0; at < chain->row_count; at++) {
    const struct hitrace__row *row = &chain->rows[at];
    const struct hitrace__event *event = hitrace__row_event(row);
    if ((event->slice != NULL) != of_slices) continue;
    hitrace__json_row(out);
    if (of_slices) {
      put_slice(out, row, event->slice);
    } else {
      put_message(out, event);
    }
    hitrace__json_count(out, "startNs",
                        hitrace__elapsed(origin_ns, row->start_ns));
    hitrace__json_slice_id(out, "parentSliceId", row->parent_id);
    hitrace__put_char(out, '}');
  }
  hitrace__put_char(out, ']');
}

void hitrace__chain_json(struct hitrace__output *out,
                         const struct hitrace__chain *chain,
                         const struct hitrace__reader *reader) {
  const int64_t origin_ns = hitrace__reader_overview(reader).started_ns;
  struct hitrace__output json = {0};
  hitrace__put_char(&json, '{');
  hitrace__json_summary(&json, chain->id, chain->summary, origin_ns);
  hitrace__json_trace_id(&json, "traceId", chain->trace);
  hitrace__json_open(&json, "causes", '[');
  for (size_t at = 0; at < chain->cause_count; at++) {
    hitrace__json_row(&json);
    hitrace__json_cause(&json, &chain->causes[at]);
    hitrace__put_char(&json, '}');
  }
  hitrace__put_char(&json, ']');
  put_rows(&json, chain, true, origin_ns);
  put_rows(&json, chain, false, origin_ns);
  hitrace__json_count(&json, "omittedRows", chain->omitted_rows);
  hitrace__put_char(&json, '}');
  hitrace__put_indented(out, &json);
}

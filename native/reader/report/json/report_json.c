#include <stdlib.h>

#include "reader/report/json/json_output.h"
#include "reader/report/json/members.h"
#include "reader/report/json/totals_json.h"
#include "reader/report/wording.h"

static void put_deaths(struct hitrace__output *out,
                       const struct hitrace__deaths *deaths) {
  hitrace__json_open(out, "deaths", '[');
  for (size_t at = 0; at < deaths->list.count; at++) {
    hitrace__json_row(out);
    hitrace__json_death(out,
                        (const struct hitrace__death *)deaths->list.items + at);
    hitrace__put_char(out, '}');
  }
  hitrace__put_char(out, ']');
}

/* Opens { count, list: [. */
static void open_list(struct hitrace__output *out, const char *key,
                      uint64_t count) {
  hitrace__json_open(out, key, '{');
  hitrace__json_count(out, "count", count);
  hitrace__json_open(out, "list", '[');
}

static void put_stall(struct hitrace__output *out,
                      const struct hitrace__stall *stall, int64_t origin_ns) {
  hitrace__json_row(out);
  hitrace__json_count(out, "startNs",
                      hitrace__elapsed(origin_ns, stall->start_ns));
  hitrace__json_count(out, "durationNs", stall->duration_ns);
  if (stall->chain != 0) hitrace__json_chain_id(out, "chainId", stall->chain);
  hitrace__json_stack(out, stall->stack);
  hitrace__json_bool(out, "ongoing", stall->ongoing);
  hitrace__json_process(out, stall->process);
  hitrace__json_count(out, "tid", stall->tid);
  hitrace__json_count(out, "delayedChains", stall->delayed_chains);
  hitrace__json_count(out, "delayedNs", stall->delayed_ns);
  hitrace__put_char(out, '}');
}

static void borrow(void *item) { (void)item; }

static void put_stalls(struct hitrace__output *out,
                       const struct hitrace__report *report) {
  struct hitrace__ranking longest = {.drop = borrow};
  struct hitrace__stall *stall = report->stalls.list.items;
  for (size_t at = 0; at < report->stalls.list.count; at++, stall++) {
    const uint64_t rank = (uint64_t)stall->ongoing << 63 | stall->duration_ns;
    if (hitrace__ranking_wants(&longest, rank))
      hitrace__ranking_add(&longest, rank, stall);
  }
  open_list(out, "stalls", report->stalls.count);
  for (size_t at = 0; at < longest.count; at++) {
    put_stall(out, longest.rows[at].item, report->extent.started_ns);
  }
  hitrace__put(out, "]}");
}

static void put_detail(struct hitrace__output *out, const char *key,
                       const struct hitrace__slice *slice) {
  if (slice == NULL) return;
  hitrace__json_open(out, key, '{');
  hitrace__json_slice(out, slice);
  hitrace__put_char(out, '}');
}

static void put_chain(struct hitrace__output *out,
                      const struct hitrace__report *report,
                      const struct hitrace__listed_chain *chain) {
  const struct hitrace__notable *notable = &report->notable;
  const struct hitrace__summary *summary = &chain->summary;
  hitrace__json_row(out);
  hitrace__json_summary(out, chain->id, summary, report->extent.started_ns);
  hitrace__json_count(out, "slices", summary->slices);
  if (chain->heaviest.name != NULL) {
    hitrace__json_name(out, "mostIn",
                       hitrace__label_text(chain->heaviest.name));
    hitrace__json_count(out, "mostInNs", chain->heaviest.ns);
  }
  if (chain->cause.ns != 0) {
    hitrace__json_open(out, "cause", '{');
    hitrace__json_cause(out, &chain->cause);
    hitrace__put_char(out, '}');
  }
  hitrace__json_open(out, "details", '{');
  put_detail(out, "root",
             hitrace__notable_slice(notable, chain->id, summary->root_id));
  put_detail(out, "heaviest", hitrace__heaviest_slice(notable, chain->id));
  put_detail(
      out, "failed",
      hitrace__notable_slice(notable, chain->id, summary->failed_slice_id));
  hitrace__put(out, "}}");
}

static void put_chains(struct hitrace__output *out, const char *key,
                       const struct hitrace__report *report,
                       const struct hitrace__ranking *list) {
  open_list(out, key, list->offered);
  for (size_t at = 0; at < list->count; at++)
    put_chain(out, report, list->rows[at].item);
  hitrace__put(out, "]}");
}

static void put_unfinished(struct hitrace__output *out,
                           const struct hitrace__report *report) {
  const struct hitrace__ranking *list = &report->open.unfinished;
  open_list(out, "unfinished", list->offered);
  for (size_t at = 0; at < list->count; at++) {
    const struct hitrace__event *end = list->rows[at].item;
    const struct hitrace__event *begin = &end->slice->begin;
    hitrace__json_row(out);
    hitrace__json_slice(out, end->slice);
    if (begin->id.valid)
      hitrace__json_chain_id(out, "chainId", begin->id.chain);
    hitrace__json_thread(out, begin->thread);
    hitrace__json_count(
        out, "startNs",
        hitrace__elapsed(report->extent.started_ns, begin->time_ns));
    hitrace__json_count(out, "ageNs",
                        hitrace__elapsed(begin->time_ns, end->slice->end_ns));
    hitrace__json_string(out, "outcome",
                         hitrace__outcome_name(end->slice->outcome));
    hitrace__json_string(out, "processState",
                         hitrace__source_state_name(begin->source->state));
    hitrace__put_char(out, '}');
  }
  hitrace__put(out, "]}");
}

static void put_files(struct hitrace__output *out,
                      const struct hitrace__report *report) {
  const struct hitrace__overview overview =
      hitrace__reader_overview(report->reader);
  uint64_t dropped = 0;
  uint64_t overwritten = 0;
  hitrace__json_open(out, "files", '[');
  for (size_t at = 0; at < overview.source_count; at++) {
    const struct hitrace__source *source =
        hitrace__reader_source(report->reader, at);
    hitrace__json_row(out);
    hitrace__json_string(out, "file", source->path);
    hitrace__json_process(out, source->process);
    hitrace__json_string(out, "state",
                         hitrace__source_state_name(source->state));
    hitrace__json_string(out, "mode", source->ring ? "ring" : "full");
    hitrace__json_count(out, "dropped", source->dropped);
    hitrace__json_count(out, "overwritten", source->overwritten);
    if (source->lost_a_child) hitrace__json_bool(out, "lostAChild", true);
    if (source->state == HITRACE__SOURCE_FAILED) {
      hitrace__json_string(out, "error", strerror(source->error));
    }
    hitrace__put_char(out, '}');
    dropped += source->dropped;
    overwritten += source->overwritten;
  }
  hitrace__put_char(out, ']');
  hitrace__json_open(out, "losses", '{');
  hitrace__json_count(out, "dropped", dropped);
  hitrace__json_count(out, "overwritten", overwritten);
  hitrace__json_count(out, "endsWithoutBegin", overview.orphan_ends);
  hitrace__json_count(out, "beginsWithoutEnd", report->open.lost_ends);
  if (report->open.crossed_ends != 0) {
    hitrace__json_count(out, "endsInOtherChain", report->open.crossed_ends);
  }
  hitrace__put_char(out, '}');
}

static void put_joined(struct hitrace__output *out, const char *key,
                       const char *first, const char *between,
                       const char *second) {
  struct hitrace__output text = {0};
  hitrace__put(&text, first);
  hitrace__put(&text, between);
  hitrace__put(&text, second);
  hitrace__json_name(out, key, hitrace__text_at(text.data, text.size));
  out->failed |= text.failed;
  free(text.data);
}

static void put_problems(struct hitrace__output *out,
                         const struct hitrace__reader *reader) {
  hitrace__json_open(out, "problems", '[');
  for (size_t at = 0; at < hitrace__reader_overview(reader).problem_count;
       at++) {
    const struct hitrace__problem *problem =
        hitrace__reader_problem(reader, at);
    hitrace__json_row(out);
    hitrace__json_string(out, "file", problem->path);
    put_joined(out, "code", "ERR_HITRACE", "_", problem->code);
    put_joined(out, "message", problem->path, ": ", problem->cause);
    hitrace__put_char(out, '}');
  }
  hitrace__put_char(out, ']');
}

void hitrace__report_json(struct hitrace__output *out,
                          const struct hitrace__report *report) {
  const struct hitrace__reader *reader = report->reader;
  struct hitrace__output json = {0};
  hitrace__put_char(&json, '{');
  hitrace__json_string(
      &json, "startTime",
      hitrace__iso_time(hitrace__unix_ns(reader, report->extent.started_ns))
          .text);
  hitrace__json_count(&json, "durationNs", hitrace__extent_ns(&report->extent));
  hitrace__json_count(&json, "events", report->extent.events);
  hitrace__json_count(&json, "processes", hitrace__count_processes(reader));
  put_deaths(&json, &report->deaths);
  put_stalls(&json, report);
  hitrace__json_routes(&json, report->routes, report->compares_slowest);
  put_chains(&json, "slowest", report, &report->slowest);
  put_chains(&json, "failed", report, &report->failed);
  put_unfinished(&json, report);
  hitrace__json_totals(&json, &report->totals);
  put_files(&json, report);
  put_problems(&json, reader);
  hitrace__put_char(&json, '}');
  hitrace__put_indented(out, &json);
}

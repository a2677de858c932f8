#include "reader/view/findings.h"

#include <stdlib.h>

#include "reader/model/json.h"
#include "reader/report/wording.h"

enum {
  /* A comparison leaves out a cause that is no more than this part of either.
   */
  LEAST_PART = 100,
  MAX_STALL_GROUPS = 1000,
  NS_PER_MS = 1000000,
};

static void json_string(struct hitrace__output *out, const char *key,
                        const char *string) {
  hitrace__json_name(out, key, hitrace__text_of(string));
}

static void json_flag(struct hitrace__output *out, const char *key, bool flag) {
  hitrace__json_key(out, key);
  hitrace__put(out, flag ? "true" : "false");
}

static void json_chain(struct hitrace__output *out, const char *key,
                       uint64_t chain) {
  if (chain != 0) hitrace__json_hex(out, key, chain, HITRACE__CHAIN_DIGITS);
}

static void open_list(struct hitrace__output *out, const char *key) {
  hitrace__json_key(out, key);
  hitrace__put_char(out, '[');
}

/* Writes what `scratch` holds, and empties it. */
static void json_words(struct hitrace__sheet *sheet) {
  hitrace__json_name(
      &sheet->out, "words",
      hitrace__text_at(sheet->scratch.data, sheet->scratch.size));
  sheet->scratch.size = 0;
}

static void end_notice(struct hitrace__sheet *sheet) {
  hitrace__json_row(&sheet->out);
  json_words(sheet);
  hitrace__put_char(&sheet->out, '}');
}

/* The page can be passed on, so it names no directory. */
static void put_file_name(struct hitrace__output *out, const char *path) {
  const char *slash = strrchr(path, '/');
  hitrace__put(out, slash != NULL && slash[1] != '\0' ? slash + 1 : path);
}

static void put_losses(struct hitrace__sheet *sheet,
                       const struct hitrace__source *source) {
  struct hitrace__output *words = &sheet->scratch;
  const struct hitrace__losses losses = hitrace__losses_of(source);
  for (size_t at = 0; at < losses.count; at++) {
    hitrace__put(words, source->process->label);
    hitrace__put(words, " (pid ");
    hitrace__put_uint(words, source->process->pid);
    hitrace__put(words, ") ");
    hitrace__put(words, losses.phrases[at].text);
    hitrace__put_char(words, '.');
    end_notice(sheet);
  }
}

static void put_notices(struct hitrace__sheet *sheet,
                        struct hitrace__text omission) {
  const struct hitrace__reader *reader = sheet->job->reader;
  const struct hitrace__overview overview = hitrace__reader_overview(reader);
  struct hitrace__output *words = &sheet->scratch;
  open_list(&sheet->out, "notices");
  if (omission.size != 0) {
    hitrace__put_bytes(words, omission.data, omission.size);
    end_notice(sheet);
  }
  for (size_t at = 0; at < overview.source_count; at++) {
    put_losses(sheet, hitrace__reader_source(reader, at));
  }
  if (overview.orphan_ends != 0) {
    hitrace__put(words, "Not drawn: ");
    hitrace__put(words,
                 hitrace__counted(overview.orphan_ends, "end", NULL).text);
    hitrace__put(words, " without a begin.");
    end_notice(sheet);
  }
  for (size_t at = 0; at < overview.problem_count; at++) {
    const struct hitrace__problem *problem =
        hitrace__reader_problem(reader, at);
    put_file_name(words, problem->path);
    hitrace__put(words, ": ");
    hitrace__put(words, problem->cause);
    end_notice(sheet);
  }
  hitrace__put_char(&sheet->out, ']');
}

static void put_writers(struct hitrace__output *out,
                        const struct hitrace__reader *reader,
                        const struct hitrace__array *threads) {
  open_list(out, "files");
  for (size_t at = 0; at < hitrace__reader_overview(reader).source_count;
       at++) {
    const struct hitrace__source *source = hitrace__reader_source(reader, at);
    hitrace__json_row(out);
    hitrace__json_count(out, "process", source->process->index);
    hitrace__json_count(out, "pid", source->process->pid);
    json_string(out, "name", source->process->name);
    json_string(out, "label", source->process->label);
    json_string(out, "service", source->process->service);
    json_string(out, "host", source->process->host);
    json_string(out, "state", hitrace__source_state_name(source->state));
    hitrace__put_char(out, '}');
  }
  hitrace__put_char(out, ']');
  open_list(out, "threads");
  const struct hitrace__page_thread *list = threads->items;
  for (size_t at = 0; at < threads->count; at++) {
    hitrace__json_row(out);
    hitrace__json_count(out, "process", list[at].process->index);
    hitrace__json_count(out, "tid", list[at].tid);
    json_string(out, "name", list[at].name);
    hitrace__put_char(out, '}');
  }
  hitrace__put_char(out, ']');
}

static void put_comparison(struct hitrace__sheet *sheet,
                           const struct hitrace__findings *findings,
                           const struct hitrace__route *route) {
  struct hitrace__output *out = &sheet->out;
  struct hitrace__comparison comparison = {0};
  if (!hitrace__compare_slowest(findings->routes, route, &comparison)) {
    sheet->failed = true;
    comparison.cause_count = 0;
  }
  hitrace__json_count(out, "typicalCount", comparison.typical.count);
  hitrace__json_count(out, "typicalNs", comparison.typical.mean_ns);
  hitrace__json_count(out, "slowCount", comparison.slow.count);
  hitrace__json_count(out, "slowNs", comparison.slow.mean_ns);
  open_list(out, "causes");
  for (size_t at = 0; at < comparison.cause_count; at++) {
    const struct hitrace__cause_change *change = &comparison.causes[at];
    if (change->from_ns <= comparison.typical.mean_ns / LEAST_PART &&
        change->to_ns <= comparison.slow.mean_ns / LEAST_PART) {
      continue;
    }
    hitrace__json_row(out);
    json_string(out, "kind", hitrace__cause_kind_name(change->cause->kind));
    hitrace__put_cause_alone(&sheet->scratch, change->cause);
    json_words(sheet);
    hitrace__json_int(
        out, "stack",
        hitrace__page_stack(findings->samples, change->cause->stack));
    hitrace__json_count(out, "typicalNs", change->from_ns);
    hitrace__json_count(out, "slowNs", change->to_ns);
    hitrace__put_char(out, '}');
  }
  hitrace__put_char(out, ']');
  free(comparison.causes);
}

static void put_routes(struct hitrace__sheet *sheet,
                       const struct hitrace__findings *findings) {
  struct hitrace__output *out = &sheet->out;
  open_list(out, "routes");
  for (size_t at = 0; at < hitrace__route_count(findings->routes); at++) {
    const struct hitrace__route *route =
        hitrace__route_at(findings->routes, at);
    hitrace__json_row(out);
    hitrace__json_name(out, "name", route->name);
    json_flag(out, "isOther", route->is_other);
    hitrace__json_count(out, "number", route->number);
    hitrace__json_count(out, "count", route->count);
    hitrace__json_count(out, "failed", route->failed);
    hitrace__json_count(out, "p50Ns", route->p50_ns);
    hitrace__json_count(out, "p99Ns", route->p99_ns);
    hitrace__json_count(out, "maxNs", route->max_ns);
    json_chain(out, "typicalChain", route->typical_chain);
    json_chain(out, "slowestChain", route->slowest_chain);
    put_comparison(sheet, findings, route);
    hitrace__put_char(out, '}');
  }
  hitrace__put_char(out, ']');
}

static void put_deaths(struct hitrace__sheet *sheet,
                       const struct hitrace__findings *findings) {
  struct hitrace__output *out = &sheet->out;
  const struct hitrace__death *death = findings->deaths->list.items;
  open_list(out, "deaths");
  for (size_t left = findings->deaths->list.count; left > 0; left--, death++) {
    hitrace__json_row(out);
    hitrace__put_death(&sheet->scratch, death);
    hitrace__put(&sheet->scratch,
                 death->reason == HITRACE__DEATH_UNKNOWN ? " after" : " at");
    json_words(sheet);
    hitrace__json_count(out, "process", death->source->process->index);
    hitrace__json_int(out, "time", hitrace__sheet_time(sheet, death->time_ns));
    hitrace__json_text(out, "error", death->error);
    json_chain(out, "chain", death->chain);
    if (death->slice.id != death->request.id || death->chain == 0) {
      hitrace__json_text(out, "slice", death->slice.name);
    }
    if (death->reason != HITRACE__DEATH_UNKNOWN || death->stalled_ns != 0) {
      hitrace__json_int(out, "row",
                        hitrace__row_of_slice(findings->rows, death->slice.id));
    }
    if (death->request.id != 0) {
      hitrace__json_count(
          out, "runningNs",
          hitrace__elapsed(death->request.start_ns, death->time_ns));
    }
    hitrace__json_count(out, "stalledNs", death->stalled_ns);
    hitrace__json_count(out, "waiting", death->waiting);
    hitrace__json_int(out, "stack",
                      hitrace__page_stack(findings->samples, death->stack));
    hitrace__put_char(out, '}');
  }
  hitrace__put_char(out, ']');
}

static void put_stalls(struct hitrace__sheet *sheet,
                       const struct hitrace__findings *findings) {
  struct hitrace__output *out = &sheet->out;
  const struct hitrace__array *groups = &findings->stalls->groups;
  open_list(out, "stalls");
  for (size_t at = 0; at < groups->count && at < MAX_STALL_GROUPS; at++) {
    const struct hitrace__stall_group *group =
        (const struct hitrace__stall_group *)groups->items + at;
    const struct hitrace__stall *longest = group->longest;
    hitrace__json_row(out);
    hitrace__put_stall_culprit(&sheet->scratch, longest);
    json_words(sheet);
    hitrace__json_count(out, "count", group->count);
    hitrace__json_count(out, "totalNs", group->total_ns);
    hitrace__json_count(out, "longestNs", longest->duration_ns);
    hitrace__json_count(out, "delayed", group->delayed_chains);
    hitrace__json_count(out, "delayedNs", group->delayed_ns);
    json_flag(out, "isOngoing", longest->ongoing);
    json_chain(out, "chain", longest->chain);
    hitrace__json_int(out, "stack",
                      hitrace__page_stack(findings->samples, longest->stack));
    hitrace__put_char(out, '}');
  }
  hitrace__put_char(out, ']');
}

void hitrace__put_findings(struct hitrace__sheet *sheet,
                           const struct hitrace__findings *findings) {
  struct hitrace__output *out = &sheet->out;
  const struct hitrace__page_job *job = sheet->job;
  const uint64_t started_ns =
      (uint64_t)sheet->origin_ns +
      (uint64_t)hitrace__reader_overview(job->reader).wall_offset_ns;
  hitrace__put(out, "<script type=\"application/json\" id=\"summary\">{");
  hitrace__json_name(out, "title", job->title);
  hitrace__json_name(out, "filter", job->filter);
  hitrace__json_key(out, "startedMs");
  hitrace__put_double(out, (double)(int64_t)started_ns / NS_PER_MS);
  hitrace__json_count(out, "lengthNs", hitrace__extent_ns(findings->extent));
  hitrace__json_count(out, "events", findings->extent->events);
  hitrace__json_count(out, "processCount",
                      hitrace__count_processes(job->reader));
  hitrace__json_int(out, "cellsFrom",
                    hitrace__sheet_time(sheet, findings->cells->from_ns));
  hitrace__json_count(out, "cellColumns", HITRACE__CELL_COLUMNS);
  hitrace__json_count(out, "cellNs", findings->cells->column_ns);
  hitrace__json_count(out, "cellsPerOctave", HITRACE__LEVELS_PER_OCTAVE);
  put_notices(sheet, findings->omission);
  put_writers(out, job->reader, &findings->rows->threads);
  put_routes(sheet, findings);
  put_deaths(sheet, findings);
  put_stalls(sheet, findings);
  hitrace__put(out, "}</script>\n");
}

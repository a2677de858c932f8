#include "reader/report/report.h"

#include <stdlib.h>

#include "reader/analysis/questions/delays.h"

static void each_label(struct hitrace__listed_chain *chain, bool holds) {
  struct hitrace__label *labels[] = {
      chain->summary.name,         chain->summary.path, chain->summary.error,
      chain->summary.failed_slice, chain->cause.name,   chain->cause.by_name,
      chain->heaviest.name,
  };
  for (size_t at = 0; at < sizeof labels / sizeof(void *); at++) {
    if (holds) {
      (void)hitrace__label_hold(labels[at]);
    } else {
      hitrace__label_drop(labels[at]);
    }
  }
}

static void drop_listed(void *listed) {
  each_label(listed, false);
  free(listed);
}

static void offer(struct hitrace__ranking *ranking, uint64_t rank,
                  const struct hitrace__chain *chain) {
  if (!hitrace__ranking_wants(ranking, rank)) return;
  struct hitrace__listed_chain *listed = calloc(1, sizeof *listed);
  if (listed != NULL) {
    listed->id = chain->id;
    listed->summary = *chain->summary;
    listed->heaviest = chain->heaviest;
    if (chain->cause_count != 0) listed->cause = chain->causes[0];
    each_label(listed, true);
  }
  hitrace__ranking_add(ranking, rank, listed);
}

static void take_chain(void *context, const struct hitrace__chain *chain) {
  struct hitrace__report *report = context;
  (void)hitrace__routes_add(report->routes, chain);
  offer(&report->slowest, hitrace__summary_ns(chain->summary), chain);
  if (chain->summary->status >= HITRACE__STATUS_RECOVERED) {
    report->recovered += chain->summary->status == HITRACE__STATUS_RECOVERED;
    offer(&report->failed, hitrace__trouble_rank(chain), chain);
  }
}

struct hitrace__report *hitrace__report_new(
    const struct hitrace__reader *reader, bool compares_slowest) {
  struct hitrace__report *report = calloc(1, sizeof *report);
  if (report == NULL) return NULL;
  report->reader = reader;
  report->compares_slowest = compares_slowest;
  report->slowest.drop = report->failed.drop = drop_listed;
  hitrace__extent_start(&report->extent, reader);
  hitrace__open_slices_init(&report->open);
  hitrace__totals_init(&report->totals);
  hitrace__notable_init(&report->notable);
  hitrace__stacks_init(&report->stacks);
  hitrace__stalls_init(&report->stalls, &report->stacks);
  hitrace__deaths_init(&report->deaths, &report->stacks);
  report->routes = hitrace__routes_new(compares_slowest);
  report->chains = hitrace__chains_new(&(struct hitrace__chains_options){
      .context = report, .done = take_chain, .stacks = &report->stacks});
  if (report->routes != NULL && report->chains != NULL) return report;
  hitrace__report_free(report);
  return NULL;
}

void hitrace__report_free(struct hitrace__report *report) {
  if (report == NULL) return;
  hitrace__ranking_free(&report->slowest);
  hitrace__ranking_free(&report->failed);
  if (report->routes != NULL) hitrace__routes_free(report->routes);
  if (report->chains != NULL) hitrace__chains_free(report->chains);
  hitrace__deaths_free(&report->deaths);
  hitrace__stalls_free(&report->stalls);
  hitrace__stacks_free(&report->stacks);
  hitrace__notable_free(&report->notable);
  hitrace__totals_free(&report->totals);
  hitrace__open_slices_free(&report->open);
  free(report);
}

/* Of a process that vanished, too little is known to overrule the usual order.
 */
static bool is_culprit(struct hitrace__report *report,
                       const struct hitrace__event *end) {
  if (end->type != HITRACE__READ_NO_END) return false;
  const struct hitrace__death *death = hitrace__death_by(&report->deaths, end);
  return death != NULL && death->reason != HITRACE__DEATH_UNKNOWN;
}

static bool is_the_programs(const struct hitrace__event *event) {
  if (event->slice != NULL) return !hitrace__is_gc(event->slice);
  return event->type == HITRACE__READ_COUNTER ? event->detail == 0
                                              : hitrace__is_message(event);
}

void hitrace__report_take(void *context, const struct hitrace__event *event) {
  struct hitrace__report *report = context;
  hitrace__stacks_take(&report->stacks, event);
  hitrace__stalls_take(&report->stalls, event);
  hitrace__deaths_take(&report->deaths, event);
  (void)hitrace__chains_take(report->chains, event);
  if (hitrace__is_background(report->reader, event)) return;
  hitrace__extent_take(&report->extent, event);
  report->has_markers = report->has_markers || is_the_programs(event);
  if (hitrace__closes_slice(event)) {
    const uint64_t self_ns = hitrace__open_slices_close(
        &report->open, event, is_culprit(report, event));
    hitrace__chains_weigh(report->chains, event->slice, self_ns);
    hitrace__notable_take(&report->notable, event, self_ns);
    if (event->slice->outcome == HITRACE__OUTCOME_ENDED) {
      hitrace__total_slice(&report->totals, event, self_ns);
    }
  } else if (event->slice != NULL) {
    hitrace__open_slices_add(&report->open, event->slice);
  } else if (event->type == HITRACE__READ_COUNTER) {
    hitrace__total_counter(&report->totals, event);
  }
}

bool hitrace__report_finish(struct hitrace__report *report) {
  if (!hitrace__chains_finish(report->chains)) return false;
  hitrace__totals_finish(&report->totals);
  hitrace__deaths_finish(&report->deaths, report->reader);
  hitrace__stalls_with_delays(&report->stalls, report->chains, report->reader);
  return hitrace__routes_finish(report->routes) &&
         hitrace__notable_is_whole(&report->notable) &&
         !(report->open.failed || report->totals.failed ||
           report->slowest.failed || report->failed.failed ||
           report->stacks.failed || report->stalls.failed ||
           report->deaths.failed);
}

#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "cli/selection.h"
#include "cli/sink.h"
#include "reader/report/json/json_output.h"
#include "reader/report/text/diff_text.h"
#include "reader/report/text/sections.h"

static const struct hitrace__option options[] = {
    {"fail-over", 0, "PERCENT",
     "Exit with 1 if a route's median really grew by more, such as 20%"},
    {"all", 'a', NULL, "Show every route and cause"},
    {"json", 0, NULL, "Write all of it as JSON"},
    {0},
};

/* One of the two recordings. Its routes point into the rest. */
struct side {
  struct hitrace__selection selection;
  struct hitrace__reader *reader;
  struct hitrace__chains *chains;
  struct hitrace__routes *routes;
};

static void take_event(void *chains, const struct hitrace__event *event) {
  (void)hitrace__chains_take(chains, event);
}

static void take_chain(void *routes, const struct hitrace__chain *chain) {
  (void)hitrace__routes_add(routes, chain);
}

static int open_side(struct side *side, struct hitrace__call *call,
                     size_t word) {
  const struct hitrace__paths paths = {call->words + word, 1, NULL};
  const int status = hitrace__select(&side->selection, call, paths, NULL);
  if (status != 0) return status;
  return hitrace__open_selection(&side->selection, HITRACE__WITH_CAUSES,
                                 &side->reader);
}

static int read_side(struct side *side) {
  side->routes = hitrace__routes_new(true);
  side->chains = hitrace__chains_new(&(struct hitrace__chains_options){
      .context = side->routes, .done = take_chain});
  if (side->routes == NULL || side->chains == NULL) return hitrace__no_memory();
  hitrace__read_through(side->reader, "Reading", take_event, side->chains);
  if (hitrace__chains_finish(side->chains) &&
      hitrace__routes_finish(side->routes))
    return 0;
  return hitrace__no_memory();
}

static void free_side(struct side *side) {
  if (side->routes != NULL) hitrace__routes_free(side->routes);
  if (side->chains != NULL) hitrace__chains_free(side->chains);
  hitrace__reader_close(side->reader);
  hitrace__selection_free(&side->selection);
}

static int say_faults(const struct side *side) {
  hitrace__say_losses(side->reader);
  if (hitrace__route_count(side->routes) == 0)
    (void)hitrace__say_empty(&side->selection, "chains");
  return hitrace__say_problems(side->reader, 0);
}

static int say_verdict(struct hitrace__call *call,
                       const struct hitrace__diff *diff, bool is_filtered) {
  if (diff->count == 0) {
    return hitrace__fail("%s and %s have no route or job in common%s",
                         call->words[0], call->words[1],
                         is_filtered ? " among the chosen chains" : "");
  }
  size_t too_few = 0;
  for (size_t at = 0; at < diff->count; at++) {
    const struct hitrace__route_change *change = &diff->changes[at];
    too_few += change->verdict == HITRACE__VERDICT_TOO_FEW;
    if (!change->is_over) continue;
    hitrace__say("the median of %s changed by %s, which is over %s",
                 hitrace__route_title(&call->terminal, change->after),
                 hitrace__shown_growth(&call->terminal, change),
                 hitrace__value_of(call, "fail-over"));
  }
  if (too_few == diff->count) {
    hitrace__say(
        "too few requests to tell a change from noise: record at least %s of a "
        "route on each side",
        hitrace__grouped(diff->enough_chains).text);
  }
  return diff->over_count != 0 ? HITRACE__EXIT_FAILED : 0;
}

static int print_diff(struct hitrace__call *call, const struct side *before,
                      const struct side *after, double fail_over) {
  struct hitrace__diff diff = {0};
  struct hitrace__terminal *terminal = &call->terminal;
  if (!hitrace__diff_routes(before->routes, after->routes, fail_over, &diff)) {
    hitrace__diff_free(&diff);
    return hitrace__no_memory();
  }
  if (hitrace__value_of(call, "json") != NULL) {
    hitrace__diff_json(&terminal->out, &diff, before->routes, after->routes);
  } else {
    hitrace__draw_diff(terminal, &diff, before->routes, after->routes,
                       hitrace__value_of(call, "all") != NULL);
  }
  int status = hitrace__print(&terminal->out);
  status |= say_faults(before);
  status |= say_faults(after);
  status |= say_verdict(call, &diff, before->selection.chosen != NULL);
  hitrace__diff_free(&diff);
  return status;
}

static int run(struct hitrace__call *call) {
  if (call->word_count != 2) {
    return hitrace__misuse(
        call, "name two recordings, as in 'hitrace diff before after'");
  }
  if (hitrace__value_of(call, "slower-than") != NULL) {
    return hitrace__misuse(
        call,
        "--slower-than would leave out the quick requests, and so bias the "
        "comparison; choose with --name or --where");
  }
  double fail_over = -1;
  struct side before = {0};
  struct side after = {0};
  int status = hitrace__percentage_option(call, "fail-over", &fail_over);
  if (status == 0) status = open_side(&before, call, 0);
  if (status == 0) status = open_side(&after, call, 1);
  if (status == 0) status = read_side(&before);
  if (status == 0) status = read_side(&after);
  if (status == 0) status = print_diff(call, &before, &after, fail_over);
  free_side(&before);
  free_side(&after);
  return status;
}

const struct hitrace__command hitrace__diff_command = {
    .name = "diff",
    .summary =
        "Rank the routes that changed between two recordings, and say why",
    .usage = "hitrace diff BEFORE AFTER [--fail-over PERCENT] [options]",
    .options = {options, hitrace__query_options},
    .details =
        "Example, for CI:\n  hitrace diff main-trace branch-trace --fail-over "
        "20%",
    .run = run,
};

#include "cli/selection.h"

#include <stdlib.h>

#include "cli/messages.h"
#include "reader/analysis/chain_search.h"

enum { TRACE_DIGITS = 2 * HITRACE__WORD_DIGITS };

const struct hitrace__option hitrace__query_options[] = {
    {"name", 0, "GLOB", "Only chains with this name, such as 'GET /cart/*'"},
    {"where", 0, "KEY=VALUE",
     "Only chains in which a slice has this attribute; may repeat"},
    {"slower-than", 0, "TIME",
     "Only chains that last longer than this, such as 250ms"},
    {"failed", 0, NULL,
     "Only chains with a slice that failed or was cut short"},
    {0},
};

const struct hitrace__option hitrace__range_options[] = {
    {"chain", 0, "ID", "Keep only this chain"},
    {"from", 0, "TIME",
     "Start this long into the recording (1.5s, 200ms), or at an ISO date and "
     "time"},
    {"to", 0, "TIME", "Stop at this time"},
    {0},
};

static const char *label_of(struct hitrace__call *call) {
  const char *label = "";
  for (size_t at = 0; at < call->given_count; at++) {
    const struct hitrace__given *given = &call->given[at];
    const struct hitrace__option *option = given->option;
    if (!hitrace__is_among(option, hitrace__query_options) &&
        !hitrace__is_among(option, hitrace__range_options)) {
      continue;
    }
    label = hitrace__phrase(
        &call->terminal, "%s%s--%s%s%s", label, *label ? " " : "", option->name,
        option->value != NULL ? " " : "",
        option->value != NULL
            ? hitrace__shell_words(&call->terminal, &given->value, 1)
            : "");
  }
  return label;
}

static int refuse_several(struct hitrace__terminal *terminal,
                          const char *digits,
                          const struct hitrace__found_chains *found) {
  const char *listed = "";
  for (size_t at = 0; at < found->count; at++) {
    listed = hitrace__phrase(terminal, "%s%s%s", listed, at != 0 ? ", " : "",
                             at + 1 < HITRACE__MAX_FOUND_CHAINS
                                 ? hitrace__chain_digits(found->chains[at]).text
                                 : "...");
  }
  return hitrace__fail("several chains start with %s: %s", digits, listed);
}

/* Only the start of an id makes it read the recordings, so a whole one can be
 * of a chain that they do not have. */
static int resolve_chain(struct hitrace__selection *selection,
                         const char *digits) {
  const size_t size = strlen(digits);
  if (size == HITRACE__CHAIN_DIGITS || size == TRACE_DIGITS) {
    selection->chain =
        strtoull(digits + size - HITRACE__CHAIN_DIGITS, NULL, 16);
    return 0;
  }
  struct hitrace__reader *reader = NULL;
  const struct hitrace__read_options options = {.skip_parents = true};
  const int status =
      hitrace__open_recordings(&selection->paths, &options, &reader);
  if (status != 0) return status;
  struct hitrace__found_chains found = {0};
  while (hitrace__find_chains(reader, hitrace__text_of(digits), &found)) {
    hitrace__show_progress("Searching", reader);
  }
  hitrace__reader_close(reader);
  struct hitrace__terminal *terminal = &selection->call->terminal;
  selection->chain = found.chains[0];
  if (found.count > 1) return refuse_several(terminal, digits, &found);
  if (found.count == 1) return 0;
  return hitrace__fail("no chain in %s starts with %s",
                       hitrace__listed_paths(terminal, &selection->paths),
                       digits);
}

static void take_for_choice(void *choice, const struct hitrace__event *event) {
  hitrace__choice_take(choice, event);
}

static int choose_chains(struct hitrace__selection *selection) {
  selection->choice = hitrace__choice_new(&selection->query);
  if (selection->choice == NULL) return hitrace__no_memory();
  struct hitrace__reader *reader = NULL;
  /* A chain is judged whole, whatever the range of time. */
  const struct hitrace__selection whole = {
      .call = selection->call,
      .paths = selection->paths,
      .typed_chain = selection->typed_chain,
      .chain = selection->chain,
  };
  const int status =
      hitrace__open_selection(&whole, HITRACE__WITHOUT_PARENTS, &reader);
  if (status != 0) return status;
  hitrace__read_through(reader, "Choosing", take_for_choice, selection->choice);
  hitrace__reader_close(reader);
  selection->chosen = hitrace__choice_finish(selection->choice);
  return selection->chosen != NULL ? 0 : hitrace__no_memory();
}

int hitrace__select(struct hitrace__selection *selection,
                    struct hitrace__call *call, struct hitrace__paths paths,
                    const char *typed_chain) {
  *selection = (struct hitrace__selection){
      .call = call,
      .paths = paths,
      .label = label_of(call),
      .typed_chain = typed_chain,
  };
  struct hitrace__typed_id id = {0};
  int status = hitrace__time_option(call, "from", &selection->from);
  if (status == 0) status = hitrace__time_option(call, "to", &selection->to);
  if (status == 0) status = hitrace__query_of(call, &selection->query);
  if (status == 0 && typed_chain != NULL) {
    status = hitrace__id_in(call, typed_chain, &id);
  }
  if (status == 0) status = hitrace__find_recordings(call, &selection->paths);
  if (status == 0 && typed_chain != NULL) {
    status = resolve_chain(selection, id.digits);
  }
  if (status != 0 || hitrace__query_is_empty(&selection->query)) return status;
  return choose_chains(selection);
}

int hitrace__select_words(struct hitrace__selection *selection,
                          struct hitrace__call *call) {
  const struct hitrace__paths paths = {call->words, call->word_count, NULL};
  return hitrace__select(selection, call, paths,
                         hitrace__value_of(call, "chain"));
}

void hitrace__selection_free(struct hitrace__selection *selection) {
  free(selection->paths.found);
  if (selection->choice != NULL) hitrace__choice_free(selection->choice);
}

static int64_t on_timeline(struct hitrace__typed_time time,
                           const struct hitrace__reader *reader,
                           int64_t if_not_given) {
  if (!time.is_given) return if_not_given;
  const struct hitrace__overview overview = hitrace__reader_overview(reader);
  int64_t ns = 0;
  const bool overflows =
      time.is_date
          ? __builtin_sub_overflow(time.ns, overview.wall_offset_ns, &ns)
          : __builtin_add_overflow(time.ns, overview.started_ns, &ns);
  if (!overflows) return ns;
  return time.ns < 0 ? INT64_MIN : INT64_MAX;
}

int hitrace__open_selection(const struct hitrace__selection *selection,
                            enum hitrace__reading how,
                            struct hitrace__reader **reader) {
  const struct hitrace__read_options options = {
      .skip_parents = how == HITRACE__WITHOUT_PARENTS};
  const int status =
      hitrace__open_recordings(&selection->paths, &options, reader);
  if (status != 0) return status;
  const struct hitrace__filter filter = {
      .by_chain = selection->typed_chain != NULL,
      .chain = selection->chain,
      .chains = selection->chosen,
      .all_watch = how == HITRACE__WITH_CAUSES,
      .from_ns = on_timeline(selection->from, *reader, INT64_MIN),
      .to_ns = on_timeline(selection->to, *reader, INT64_MAX),
  };
  if (filter.from_ns <= filter.to_ns) {
    hitrace__reader_filter(*reader, &filter);
    return 0;
  }
  hitrace__reader_close(*reader);
  *reader = NULL;
  const struct hitrace__call *call = selection->call;
  return hitrace__misuse(call, "--from %s is after --to %s",
                         hitrace__value_of(call, "from"),
                         hitrace__value_of(call, "to"));
}

int hitrace__say_empty(const struct hitrace__selection *selection,
                       const char *what) {
  struct hitrace__terminal *terminal = &selection->call->terminal;
  const char *chain = selection->typed_chain;
  if (selection->chosen != NULL && selection->chosen->count == 0) {
    struct hitrace__output why = {0};
    hitrace__put_no_match(&why, selection->choice);
    hitrace__say(
        "%s", hitrace__shown(terminal, hitrace__text_at(why.data, why.size)));
    free(why.data);
  } else {
    hitrace__say(
        "%s has no %s%s%s%s",
        hitrace__listed_paths(terminal, &selection->paths), what,
        chain != NULL ? " of chain " : "",
        chain != NULL ? hitrace__chain_digits(selection->chain).text : "",
        selection->from.is_given || selection->to.is_given
            ? " in that time range"
            : "");
  }
  return chain != NULL ? HITRACE__EXIT_FAILED : 0;
}

void hitrace__read_through(struct hitrace__reader *reader, const char *label,
                           void (*take)(void *, const struct hitrace__event *),
                           void *context) {
  const struct hitrace__event *event = NULL;
  for (uint64_t count = 0; hitrace__reader_step(reader, &event); count++) {
    if (event != NULL) take(context, event);
    if (count % HITRACE__STEP_EVENTS == 0)
      hitrace__show_progress(label, reader);
  }
  hitrace__clear_progress();
}

struct hitrace__report *hitrace__read_report(struct hitrace__reader *reader,
                                             bool compares_slowest) {
  struct hitrace__report *report =
      hitrace__report_new(reader, compares_slowest);
  if (report == NULL) return NULL;
  hitrace__read_through(reader, "Reading", hitrace__report_take, report);
  if (hitrace__report_finish(report)) return report;
  hitrace__report_free(report);
  return NULL;
}

#include <stdlib.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "cli/selection.h"
#include "cli/sink.h"
#include "reader/report/json/json_output.h"
#include "reader/report/kept.h"
#include "reader/report/text/chain_text.h"

static const struct hitrace__option options[] = {
    {"all", 'a', NULL, "Show every attribute and cause, and whole stacks"},
    {"json", 0, NULL, "Write all of it as JSON"},
    {0},
};

struct search {
  const struct hitrace__selection *selection;
  struct hitrace__reader *reader;
  struct hitrace__chains *chains;
  struct hitrace__array kept; /* of the rows' events */
  bool is_found, failed;
};

static bool exists(const char *path) { return access(path, F_OK) == 0; }

static bool has_id(const char *text) {
  return hitrace__find_typed_id(text).digits[0] != '\0';
}

/* Returns the id, and leaves the other words in `*paths`. */
static const char *split_words(struct hitrace__call *call,
                               struct hitrace__paths *paths) {
  const char **words = call->words;
  const size_t count = call->word_count;
  /* The other commands take the recording first, so a user may well do so. */
  const char *last = words[count - 1];
  if (count > 1 && exists(words[0]) && !exists(last) && has_id(last)) {
    *paths = (struct hitrace__paths){words, count - 1, NULL};
    return last;
  }
  /* A shell splits a pasted log line, or its prefix, unless it is quoted. */
  size_t used = 1;
  if (words[0][0] == '[' && strchr(words[0], ']') == NULL) {
    while (used < count && strchr(words[used - 1], ']') == NULL) used++;
    if (strchr(words[used - 1], ']') == NULL) used = 1;
  } else if (!has_id(words[0])) {
    for (used = count; used > 1 && exists(words[used - 1]);) used--;
  }
  struct hitrace__output line = {0};
  for (size_t at = 0; at < used; at++) {
    if (at != 0) hitrace__put_char(&line, ' ');
    hitrace__put(&line, words[at]);
  }
  *paths = (struct hitrace__paths){words + used, count - used, NULL};
  const char *joined = hitrace__shown_output(&call->terminal, &line);
  return used == 1 ? words[0] : joined;
}

static enum hitrace__interest interest_in(void *context, uint64_t chain) {
  const struct search *search = context;
  return chain == search->selection->chain ? HITRACE__EXPLAIN_WITH_TREE
                                           : HITRACE__IGNORE_CHAIN;
}

static void take(void *context, const struct hitrace__event *event) {
  struct search *search = context;
  struct hitrace__row *row = hitrace__chains_take(search->chains, event);
  search->failed |= !hitrace__keep_row(&search->kept, row, event);
}

static void render(void *context, const struct hitrace__chain *chain) {
  struct search *search = context;
  struct hitrace__call *call = search->selection->call;
  const struct hitrace__paths *paths = &search->selection->paths;
  if (search->failed || chain->row_count == 0) return;
  search->is_found = true;
  hitrace__clear_progress();
  if (hitrace__value_of(call, "json") != NULL) {
    hitrace__chain_json(&call->terminal.out, chain, search->reader);
  } else {
    hitrace__draw_chain(
        &call->terminal, chain, search->reader,
        hitrace__value_of(call, "all") != NULL,
        hitrace__shell_words(&call->terminal, paths->names, paths->count));
  }
}

static int print_chain(struct search *search) {
  search->chains = hitrace__chains_new(&(struct hitrace__chains_options){
      .context = search, .interest = interest_in, .done = render});
  if (search->chains == NULL) return hitrace__no_memory();
  hitrace__read_through(search->reader, "Reading", take, search);
  search->failed |= !hitrace__chains_finish(search->chains);
  hitrace__chains_free(search->chains);
  if (search->failed) return hitrace__no_memory();
  int status = hitrace__print(&search->selection->call->terminal.out);
  hitrace__say_losses(search->reader);
  status |= hitrace__say_problems(search->reader, 0);
  return search->is_found
             ? status
             : hitrace__say_empty(search->selection, "slices or logs");
}

static int run(struct hitrace__call *call) {
  if (call->word_count == 0) {
    return hitrace__misuse(
        call,
        "name a chain; 'hitrace report' lists the slowest and the failed");
  }
  struct hitrace__paths paths;
  const char *id = split_words(call, &paths);
  struct hitrace__selection selection;
  struct search search = {.selection = &selection};
  int status = hitrace__select(&selection, call, paths, id);
  /* With no filter, as what other chains did can be among its causes. */
  if (status == 0) {
    status = hitrace__open_recordings(
        &selection.paths, &(struct hitrace__read_options){0}, &search.reader);
  }
  if (status == 0) status = print_chain(&search);
  hitrace__free_kept(&search.kept);
  hitrace__reader_close(search.reader);
  hitrace__selection_free(&selection);
  return status;
}

const struct hitrace__command hitrace__chain_command = {
    .name = "chain",
    .summary = "Show where one chain's time went, as a waterfall and by cause",
    .usage = "hitrace chain ID [DIR...] [--all] [--json]",
    .options = {options},
    .details =
        "ID is a chain id or its first digits, a log line or its [chain span "
        "parent], a\n"
        "32-digit trace id or a traceparent. 'hitrace report' lists ids.",
    .run = run,
};

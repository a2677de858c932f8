/* Whatever the files hold, a report and each chain are JSON, or lines that
 * cannot steer a terminal. */
#include "reader/report/json/json_output.h"
#include "reader/report/kept.h"
#include "reader/report/text/chain_text.h"
#include "reader/report/text/report_text.h"
#include "support/files.h"
#include "support/syntax.h"

struct rendering {
  struct hitrace__reader *reader;
  struct hitrace__terminal terminal;
  bool all;
};

/* The line ends of indented JSON are all that the check does not take. */
static void check_json(struct hitrace__output *out) {
  CHECK(count_lines(written_to(*out)) > 0);
  size_t size = 0;
  bool is_in_string = false;
  for (size_t at = 0; at < out->size; at++) {
    const char byte = out->data[at];
    if (is_in_string || (byte != ' ' && byte != '\n')) out->data[size++] = byte;
    if (byte == '\\') out->data[size++] = out->data[++at];
    is_in_string ^= byte == '"';
  }
  CHECK(is_json((struct input){out->data, size}));
  out->size = 0;
}

static void check_lines(struct hitrace__output *out) {
  CHECK(count_lines(written_to(*out)) > 0);
  out->size = 0;
}

static void render_report(struct rendering *rendering) {
  struct hitrace__report *report =
      hitrace__report_new(rendering->reader, rendering->all);
  CHECK(report != NULL);
  const struct hitrace__event *event = NULL;
  while ((event = hitrace__reader_next(rendering->reader)) != NULL) {
    hitrace__report_take(report, event);
  }
  CHECK(hitrace__report_finish(report));
  hitrace__draw_report(&rendering->terminal, report, rendering->all, "", "dir");
  check_lines(&rendering->terminal.out);
  hitrace__report_json(&rendering->terminal.out, report);
  check_json(&rendering->terminal.out);
  hitrace__report_free(report);
}

static enum hitrace__interest with_tree(void *context, uint64_t chain) {
  (void)context;
  (void)chain;
  return HITRACE__EXPLAIN_WITH_TREE;
}

static void render_chain(void *context, const struct hitrace__chain *chain) {
  struct rendering *rendering = context;
  hitrace__draw_chain(&rendering->terminal, chain, rendering->reader,
                      rendering->all, "dir");
  check_lines(&rendering->terminal.out);
  hitrace__chain_json(&rendering->terminal.out, chain, rendering->reader);
  check_json(&rendering->terminal.out);
}

static void render_chains(struct rendering *rendering) {
  struct hitrace__array kept = {0};
  struct hitrace__chains *chains =
      hitrace__chains_new(&(struct hitrace__chains_options){
          .context = rendering, .interest = with_tree, .done = render_chain});
  CHECK(chains != NULL);
  const struct hitrace__event *event = NULL;
  while ((event = hitrace__reader_next(rendering->reader)) != NULL) {
    CHECK(hitrace__keep_row(&kept, hitrace__chains_take(chains, event), event));
  }
  CHECK(hitrace__chains_finish(chains));
  hitrace__chains_free(chains);
  hitrace__free_kept(&kept);
}

void fuzz(struct input input) {
  const size_t choice = take_choice(&input, 4);
  struct rendering rendering = {
      .terminal.width = 40 + (int)take_choice(&input, 120), .all = choice & 1};
  struct input filter_bytes = take_bytes(&input, 3);
  unpack_files(input);
  rendering.reader = open_files((struct hitrace__read_options){0});
  const struct hitrace__filter filter =
      take_filter(&filter_bytes, rendering.reader);
  hitrace__reader_filter(rendering.reader, &filter);
  (choice & 2 ? render_chains : render_report)(&rendering);
  hitrace__terminal_free(&rendering.terminal);
  close_files(rendering.reader);
}

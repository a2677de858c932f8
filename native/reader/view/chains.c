#include "reader/view/chains.h"

#include <stdlib.h>

#include "common/log_fields.h"

enum { STUCK = 1, PARTIAL = 2, LOGGED_ERROR = 4 };

struct chain {
  uint64_t failed_slice_id, trouble_rank;
  int64_t start, ns;
  int32_t id, name, path, error; /* texts */
  int32_t route, failed_row, causes_end, nodes_end;
  uint8_t status, outcome, marks;
};

struct cause {
  const struct hitrace__stack *recorded;
  int64_t ns;
  int32_t words, count, by, stack;
  uint8_t kind;
};

struct node {
  int32_t row, depth, steps_end;
};

struct step {
  /* How much of its slice is on either side, which is mostly none. */
  int64_t before, after;
  uint8_t kind;
};

struct ranked {
  uint64_t rank;
  int32_t chain;
};

void hitrace__page_chains_init(struct hitrace__page_chains *chains,
                               struct hitrace__sheet *sheet) {
  *chains = (struct hitrace__page_chains){.sheet = sheet};
  hitrace__map_init(&chains->numbers, sizeof(int32_t));
}

void hitrace__page_chains_free(struct hitrace__page_chains *chains) {
  free(chains->list.items);
  free(chains->causes.items);
  free(chains->nodes.items);
  free(chains->steps.items);
  hitrace__map_free(&chains->numbers);
}

static int64_t signed_ns(uint64_t ns) {
  return ns > INT64_MAX ? INT64_MAX : (int64_t)ns;
}

void hitrace__put_cause_alone(struct hitrace__output *out,
                              const struct hitrace__cause *cause) {
  struct hitrace__cause alone = *cause;
  alone.by_chain = 0;
  hitrace__put_cause(out, &alone);
}

static void add_cause(struct hitrace__page_chains *chains,
                      const struct hitrace__cause *given) {
  struct hitrace__sheet *sheet = chains->sheet;
  struct cause *cause =
      hitrace__sheet_push(sheet, &chains->causes, sizeof *cause);
  if (cause == NULL) return;
  hitrace__put_cause_alone(&sheet->scratch, given);
  *cause = (struct cause){
      .recorded = given->stack,
      .ns = signed_ns(given->ns),
      .words = hitrace__sheet_scratch(sheet),
      .count = (int32_t)given->count,
      .kind = (uint8_t)given->kind,
  };
  if (given->by_chain != 0) {
    cause->by = hitrace__sheet_chain_id(sheet, given->by_chain);
  }
}

static void add_node(struct hitrace__page_chains *chains,
                     const struct hitrace__chain *chain,
                     const struct hitrace__row *row) {
  for (uint32_t at = 0; at < row->step_count; at++) {
    const struct hitrace__step *given = &chain->path[row->first_step + at];
    struct step *step =
        hitrace__sheet_push(chains->sheet, &chains->steps, sizeof *step);
    if (step == NULL) return;
    step->before = signed_ns(hitrace__elapsed(row->start_ns, given->from_ns));
    step->after = signed_ns(hitrace__elapsed(given->to_ns, row->end_ns));
    step->kind = (uint8_t)given->kind;
  }
  struct node *node =
      hitrace__sheet_push(chains->sheet, &chains->nodes, sizeof *node);
  if (node == NULL) return;
  *node = (struct node){(int32_t)row->user - 1, (int32_t)row->depth,
                        (int32_t)chains->steps.count};
}

void hitrace__page_chains_add(struct hitrace__page_chains *chains,
                              const struct hitrace__chain *given,
                              uint32_t route) {
  struct hitrace__sheet *sheet = chains->sheet;
  const struct hitrace__summary *summary = given->summary;
  int32_t *number = hitrace__map_put(&chains->numbers, given->id, 0);
  struct chain *chain =
      hitrace__sheet_push(sheet, &chains->list, sizeof *chain);
  sheet->failed |= number == NULL;
  if (sheet->failed) return;
  *number = (int32_t)chains->list.count - 1;
  *chain = (struct chain){
      .failed_slice_id = summary->failed_slice_id,
      .trouble_rank = hitrace__trouble_rank(given),
      .start = hitrace__sheet_time(sheet, summary->first_ns),
      .ns = signed_ns(hitrace__summary_ns(summary)),
      .route = (int32_t)route,
      .status = (uint8_t)summary->status,
      .outcome = (uint8_t)summary->outcome,
      .marks = (given->is_stuck ? STUCK : 0) |
               (given->omitted_rows != 0 ? PARTIAL : 0),
  };
  /* One by one, so that every compiler numbers the texts alike. */
  chain->id = hitrace__sheet_chain_id(sheet, given->id);
  chain->name = hitrace__sheet_text(sheet, hitrace__label_text(summary->name));
  chain->path = hitrace__sheet_text(sheet, hitrace__label_text(summary->path));
  chain->error =
      hitrace__sheet_text(sheet, hitrace__label_text(summary->error));
  for (size_t at = 0; at < given->cause_count; at++) {
    add_cause(chains, &given->causes[at]);
  }
  for (size_t at = 0; at < given->row_count; at++) {
    if (given->rows[at].user == 0) {
      chain->marks |= PARTIAL;
    } else {
      add_node(chains, given, &given->rows[at]);
    }
  }
  chain->causes_end = (int32_t)chains->causes.count;
  chain->nodes_end = (int32_t)chains->nodes.count;
}

static int32_t index_of(const struct hitrace__page_chains *chains,
                        uint64_t id) {
  const int32_t *index = hitrace__map_get(&chains->numbers, id, 0);
  return index != NULL && id != 0 ? *index : -1;
}

void hitrace__page_chains_join(struct hitrace__page_chains *chains,
                               struct hitrace__page_rows *rows,
                               struct hitrace__page_samples *samples) {
  struct chain *list = chains->list.items;
  for (size_t at = 0; at < chains->list.count; at++) {
    list[at].failed_row = hitrace__row_of_slice(rows, list[at].failed_slice_id);
  }
  for (size_t at = 0; at < chains->nodes.count; at++) {
    struct node *node = (struct node *)chains->nodes.items + at;
    node->row = rows->indices[node->row];
  }
  for (size_t at = 0; at < chains->causes.count; at++) {
    struct cause *cause = (struct cause *)chains->causes.items + at;
    cause->stack = hitrace__page_stack(samples, cause->recorded);
  }
  struct hitrace__page_row *row = rows->list.items;
  for (size_t left = rows->list.count; left > 0; left--, row++) {
    row->chain = index_of(chains, row->chain_id);
    if (row->chain >= 0 && row->type == HITRACE__ROW_LOG &&
        row->state >= HITRACE__LOG_ERROR) {
      list[row->chain].marks |= LOGGED_ERROR;
    }
  }
  struct hitrace__page_sample *sample = samples->list.items;
  for (size_t left = samples->list.count; left > 0; left--, sample++) {
    sample->chain = index_of(chains, sample->chain_id);
  }
}

static int highest_first(const void *left, const void *right) {
  const struct ranked *a = left;
  const struct ranked *b = right;
  if (a->rank != b->rank) return a->rank > b->rank ? -1 : 1;
  return a->chain - b->chain;
}

/* Lists all chains by duration, or by their trouble those that had some or
 * lack an end. */
static void put_order(const struct hitrace__page_chains *chains,
                      const char *name, bool by_trouble) {
  const struct chain *list = chains->list.items;
  struct hitrace__array order = {0};
  for (size_t at = 0; at < chains->list.count; at++) {
    const bool is_sound = list[at].trouble_rank == 0 &&
                          list[at].outcome == HITRACE__OUTCOME_ENDED;
    if (by_trouble && is_sound) continue;
    struct ranked *ranked =
        hitrace__sheet_push(chains->sheet, &order, sizeof *ranked);
    if (ranked == NULL) break;
    ranked->rank = by_trouble ? list[at].trouble_rank : (uint64_t)list[at].ns;
    ranked->chain = (int32_t)at;
  }
  if (order.count != 0) {
    qsort(order.items, order.count, sizeof(struct ranked), highest_first);
  }
  const struct hitrace__column columns[] = {
      HITRACE__COLUMN(name, struct ranked, chain), {0}};
  hitrace__put_columns(chains->sheet, &order, columns);
  free(order.items);
}

void hitrace__put_page_chains(const struct hitrace__page_chains *chains) {
  static const struct hitrace__column of_chains[] = {
      HITRACE__STEPS("chains.id", struct chain, id),
      HITRACE__COLUMN("chains.name", struct chain, name),
      HITRACE__COLUMN("chains.path", struct chain, path),
      HITRACE__COLUMN("chains.error", struct chain, error),
      HITRACE__STEPS("chains.start", struct chain, start),
      HITRACE__COLUMN("chains.ns", struct chain, ns),
      HITRACE__COLUMN("chains.status", struct chain, status),
      HITRACE__COLUMN("chains.outcome", struct chain, outcome),
      HITRACE__COLUMN("chains.marks", struct chain, marks),
      HITRACE__COLUMN("chains.route", struct chain, route),
      HITRACE__COLUMN("chains.failedRow", struct chain, failed_row),
      HITRACE__STEPS("chains.causesEnd", struct chain, causes_end),
      HITRACE__STEPS("chains.treeEnd", struct chain, nodes_end),
      {0},
  };
  static const struct hitrace__column of_causes[] = {
      HITRACE__COLUMN("causes.kind", struct cause, kind),
      HITRACE__COLUMN("causes.words", struct cause, words),
      HITRACE__COLUMN("causes.ns", struct cause, ns),
      HITRACE__COLUMN("causes.count", struct cause, count),
      HITRACE__COLUMN("causes.by", struct cause, by),
      HITRACE__COLUMN("causes.stack", struct cause, stack),
      {0},
  };
  static const struct hitrace__column of_nodes[] = {
      HITRACE__STEPS("tree.row", struct node, row),
      HITRACE__COLUMN("tree.depth", struct node, depth),
      HITRACE__STEPS("tree.stepsEnd", struct node, steps_end),
      {0},
  };
  static const struct hitrace__column of_steps[] = {
      HITRACE__COLUMN("steps.before", struct step, before),
      HITRACE__COLUMN("steps.after", struct step, after),
      HITRACE__COLUMN("steps.kind", struct step, kind),
      {0},
  };
  hitrace__put_columns(chains->sheet, &chains->list, of_chains);
  hitrace__put_columns(chains->sheet, &chains->causes, of_causes);
  hitrace__put_columns(chains->sheet, &chains->nodes, of_nodes);
  hitrace__put_columns(chains->sheet, &chains->steps, of_steps);
  put_order(chains, "order.slowest", false);
  put_order(chains, "order.trouble", true);
}

#include "reader/analysis/causes/account.h"

#include <stdlib.h>

enum {
  REUSED_NODES = 16,
  /* Tens of thousands of chains can be settled at once. */
  SETTLED_CAUSES = 16,
  NODE_WORD = 2, /* of `slice->user` */
};

void hitrace__account_clear(struct hitrace__account *account) {
  struct hitrace__array nodes = account->nodes;
  for (const struct hitrace__node *node = nodes.items; nodes.count != 0;
       node++, nodes.count--) {
    if (!node->is_open) hitrace__label_drop(node->name);
  }
  if (nodes.capacity > REUSED_NODES)
    hitrace__array_shrink(&nodes, sizeof(struct hitrace__node));
  if (account->causes.items != NULL) {
    hitrace__causes_clear(&account->causes);
    free(account->causes.items);
  }
  if (account->tree != NULL) {
    hitrace__tree_free(account->tree);
    free(account->tree);
  }
  free(account->traces);
  *account = (struct hitrace__account){.nodes = nodes};
}

void hitrace__account_free(struct hitrace__account *account) {
  hitrace__account_clear(account);
  free(account->nodes.items);
}

static void open_node(struct hitrace__account *account,
                      struct hitrace__labels *labels,
                      struct hitrace__slice *slice, uint32_t alone_ns) {
  struct hitrace__node *node =
      hitrace__array_push(&account->nodes, sizeof *node);
  labels->failed |= node == NULL;
  if (node == NULL) return;
  *node = (struct hitrace__node){
      .id = slice->id,
      .parent_id = slice->begin.parent_id,
      .start_ns = slice->begin.time_ns,
      .thread = slice->begin.thread,
      .slice = slice,
      .order = account->tree != NULL ? (uint32_t)++account->tree->begun : 0,
      .alone_before_start_ns = alone_ns,
      .role = (uint8_t)hitrace__role_of(slice),
      .is_open = true,
  };
  slice->user[NODE_WORD].number = account->nodes.count;
}

static struct hitrace__row *close_node(struct hitrace__account *account,
                                       struct hitrace__labels *labels,
                                       const struct hitrace__slice *slice,
                                       uint32_t alone_ns) {
  const uint64_t number = slice->user[NODE_WORD].number;
  if (number == 0 || number > account->nodes.count) return NULL;
  struct hitrace__node *node =
      (struct hitrace__node *)account->nodes.items + number - 1;
  node->name = hitrace__cause_name_of(labels, slice, node->role);
  node->end_ns = hitrace__open_until(slice);
  node->alone_before_end_ns = alone_ns;
  node->is_open = false;
  node->has_end = slice->outcome == HITRACE__OUTCOME_ENDED;
  node->is_cancelled = slice->cancelled;
  account->closed_nodes++;
  if (account->tree == NULL) return NULL;
  const struct hitrace__row row = {.id = node->id,
                                   .parent_id = node->parent_id,
                                   .order = node->order,
                                   .start_ns = node->start_ns,
                                   .end_ns = node->end_ns};
  return hitrace__tree_add(account->tree, &row,
                           slice->failed || !node->has_end);
}

/* Returns the chain's traces, or NULL when out of memory. */
static struct hitrace__traces *sight(struct hitrace__account *account,
                                     struct hitrace__labels *labels,
                                     const struct hitrace__loop *loop,
                                     int64_t time_ns) {
  if (account->traces == NULL) {
    account->traces = calloc(1, sizeof *account->traces);
  }
  struct hitrace__traces *traces = account->traces;
  labels->failed |= traces == NULL;
  if (traces == NULL) return NULL;
  const uint32_t count = traces->sighting_count;
  if (count < HITRACE__MAX_SIGHTINGS &&
      (count == 0 || traces->sightings[count - 1].time_ns != time_ns)) {
    traces->sightings[traces->sighting_count++] =
        (struct hitrace__sighting){loop, time_ns};
  }
  return traces;
}

void hitrace__account_stalled(struct hitrace__account *account,
                              struct hitrace__explainer *explainer,
                              struct hitrace__loop *loop, int64_t start_ns) {
  struct hitrace__traces *traces =
      sight(account, explainer->labels, loop, start_ns);
  if (traces == NULL) return;
  for (uint32_t at = 0; at < traces->stalled_count; at++) {
    if (traces->stalled[at] == loop) return;
  }
  if (traces->stalled_count < HITRACE__MAX_STALLED_LOOPS) {
    traces->stalled[traces->stalled_count++] = loop;
  }
}

struct hitrace__row *hitrace__account_take(struct hitrace__account *account,
                                           struct hitrace__explainer *explainer,
                                           const struct hitrace__event *event,
                                           uint64_t alone_ns) {
  const uint32_t alone = alone_ns < UINT32_MAX ? alone_ns : UINT32_MAX;
  if (hitrace__closes_slice(event)) {
    return close_node(account, explainer->labels, event->slice, alone);
  }
  if (event->slice != NULL) {
    open_node(account, explainer->labels, event->slice, alone);
    return NULL;
  }
  const struct hitrace__loop *loop =
      hitrace__loop_of(&explainer->loops, event->thread);
  const struct hitrace__period *stall = hitrace__pending_stall(loop);
  if (stall != NULL && stall->chain != account->chain) {
    sight(account, explainer->labels, loop, event->time_ns);
  }
  if (account->tree == NULL) return NULL;
  const struct hitrace__row row = {.parent_id = event->parent_id,
                                   .order = ++account->tree->begun,
                                   .start_ns = event->time_ns,
                                   .end_ns = event->time_ns};
  return hitrace__tree_add(account->tree, &row, false);
}

static void explain_range(struct hitrace__account *account,
                          struct hitrace__explainer *explainer, int64_t from_ns,
                          int64_t to_ns, struct hitrace__array *causes,
                          bool is_final) {
  struct hitrace__node *nodes = account->nodes.items;
  const uint32_t count = (uint32_t)account->nodes.count;
  for (uint32_t at = 0; account->closed_nodes < count && at < count; at++) {
    if (nodes[at].is_open) nodes[at].end_ns = to_ns;
  }
  const struct hitrace__part part = {account->chain, account->thread, nodes,
                                     count,          account->traces, from_ns,
                                     to_ns,          is_final};
  hitrace__explain(explainer, &part, causes, is_final ? account->tree : NULL);
}

void hitrace__account_explain(struct hitrace__account *account,
                              struct hitrace__explainer *explainer,
                              int64_t from_ns, int64_t to_ns,
                              struct hitrace__array *causes, bool is_final) {
  if (account->causes.count != 0) {
    const struct hitrace__cause *settled = account->causes.items;
    for (size_t at = 0; at < account->causes.count; at++) {
      hitrace__causes_add(causes, explainer->labels, &settled[at]);
    }
    /* A live file can bring an event from before what was settled. */
    if (from_ns < account->from_ns) {
      explain_range(account, explainer, from_ns, account->from_ns, causes,
                    is_final);
    }
    from_ns = account->to_ns;
  }
  explain_range(account, explainer, from_ns, to_ns, causes, is_final);
}

void hitrace__account_settle(struct hitrace__account *account,
                             struct hitrace__explainer *explainer,
                             int64_t to_ns) {
  explain_range(account, explainer, account->to_ns, to_ns, &account->causes,
                true);
  account->to_ns = to_ns;
  struct hitrace__node *nodes = account->nodes.items;
  size_t open = 0;
  for (size_t at = 0; at < account->nodes.count; at++) {
    if (nodes[at].is_open) {
      nodes[at].slice->user[NODE_WORD].number = open + 1;
      nodes[open++] = nodes[at];
    } else {
      hitrace__label_drop(nodes[at].name);
    }
  }
  account->nodes.count = open;
  account->closed_nodes = 0;
  hitrace__array_shrink(&account->nodes, sizeof *nodes);
  if (open != 0) return;
  hitrace__causes_trim(&account->causes, explainer->labels, SETTLED_CAUSES);
  hitrace__array_shrink(&account->causes, sizeof(struct hitrace__cause));
}

#include "reader/analysis/causes/explain.h"

#include "reader/analysis/title.h"

struct explanation {
  struct hitrace__explainer *explainer;
  const struct hitrace__part *part;
  struct hitrace__array *causes;
  struct hitrace__tree *tree;
  const struct hitrace__stretch *stretch;
  /* The kinds that the present slice has been counted under, as bits. */
  unsigned counted;
};

/* A job's wait for its thread is a slice called "NAME (waiting)". */
static bool is_waiting_job(const struct hitrace__slice *slice) {
  const struct hitrace__text suffix = hitrace__text_of(" (waiting)");
  const struct hitrace__text name = slice->name;
  return slice->begin.own_task && name.size > suffix.size &&
         memcmp(name.data + name.size - suffix.size, suffix.data,
                suffix.size) == 0;
}

static struct hitrace__text pool_of(const struct hitrace__slice *slice) {
  if (slice->attributes.size == 0) return (struct hitrace__text){0};
  return hitrace__slice_attribute(slice, HITRACE__POOL_KEY).string;
}

enum hitrace__role hitrace__role_of(const struct hitrace__slice *slice) {
  if (!slice->async) return HITRACE__ROLE_SYNC;
  const unsigned kind = slice->begin.detail;
  if (kind == HITRACE__SLICE_SERVER || kind == HITRACE__SLICE_CONSUMER) {
    return HITRACE__ROLE_HANDLER;
  }
  if (pool_of(slice).size != 0 || is_waiting_job(slice)) {
    return HITRACE__ROLE_POOL;
  }
  return kind == HITRACE__SLICE_INTERNAL ? HITRACE__ROLE_ASYNC
                                         : HITRACE__ROLE_CALL;
}

struct hitrace__label *hitrace__cause_name_of(
    struct hitrace__labels *labels, const struct hitrace__slice *slice,
    enum hitrace__role role) {
  if (role == HITRACE__ROLE_HANDLER) {
    struct hitrace__title room;
    return hitrace__label_of(
        labels,
        hitrace__route_of(slice->name, hitrace__request_path(slice), &room));
  }
  if (role != HITRACE__ROLE_POOL || pool_of(slice).size == 0) {
    return hitrace__label_of(labels, slice->name);
  }
  const struct hitrace__text parts[] = {
      pool_of(slice), hitrace__text_of(", occupied by "),
      hitrace__slice_attribute(slice, HITRACE__POOL_OCCUPANT_KEY).string};
  return hitrace__label_joining(labels, parts, parts[2].size != 0 ? 3 : 1);
}

/* Drop the result. */
static struct hitrace__label *name_of(struct hitrace__labels *labels,
                                      const struct hitrace__node *node) {
  return node->is_open ? hitrace__cause_name_of(labels, node->slice, node->role)
                       : hitrace__label_hold(node->name);
}

/* The cause of whatever nothing finer explains. Drop its name. */
static struct hitrace__cause plain_cause(const struct explanation *all) {
  struct hitrace__labels *labels = all->explainer->labels;
  const struct hitrace__stretch *stretch = all->stretch;
  const struct hitrace__node *node = stretch->node;
  struct hitrace__cause cause = {.kind = HITRACE__CAUSE_WAIT};
  if (node == NULL) {
    if (stretch->next == NULL) return cause;
    struct hitrace__label *next = name_of(labels, stretch->next);
    const struct hitrace__text parts[] = {hitrace__text_of("before "),
                                          next != NULL
                                              ? hitrace__label_text(next)
                                              : hitrace__text_of("(no name)"),
                                          hitrace__text_of(" began")};
    cause.name = hitrace__label_joining(labels, parts, 3);
    const bool may_have_run = stretch->next->role == HITRACE__ROLE_SYNC &&
                              stretch->next->thread == all->part->thread;
    cause.site = may_have_run ? HITRACE__UNMARKED_SITE : HITRACE__GAP_SITE;
    hitrace__label_drop(next);
    return cause;
  }
  if (node->role == HITRACE__ROLE_POOL) {
    cause.kind = HITRACE__CAUSE_POOL;
  } else if (node->role != HITRACE__ROLE_HANDLER) {
    cause.kind = HITRACE__CAUSE_SLICE;
  } else if (hitrace__ran_throughout(&all->explainer->loops, stretch)) {
    cause.kind = HITRACE__CAUSE_CPU;
    return cause;
  }
  cause.name = name_of(labels, node);
  return cause;
}

/* A function keeps its site from one release to the next, though its folder
 * and line change. One with no name has only its line to be known by. */
static uint64_t site_of(const struct hitrace__frame *frame) {
  struct hitrace__text file = frame->place->file;
  const char *slash = file.size ? memrchr(file.data, '/', file.size) : NULL;
  if (slash != NULL) {
    file = hitrace__text_at(slash + 1, file.size - 1 - (slash - file.data));
  }
  const bool is_anonymous = frame->function.data[0] == '(';
  return hitrace__text_hash(file) + (is_anonymous ? frame->place->line : 0);
}

/* Drop its name. */
static struct hitrace__cause found_cause(
    struct hitrace__labels *labels, const struct hitrace__finding *finding) {
  struct hitrace__cause cause = {.kind = finding->kind};
  const struct hitrace__period *period = finding->period;
  /* The code can have been the chain's own, so it was not surely blocked. */
  const bool has_no_holder = cause.kind == HITRACE__CAUSE_BLOCKED &&
                             period->chain == 0 && period->stack == NULL;
  if (cause.kind == HITRACE__CAUSE_GC) {
    cause.name = hitrace__label_hold(period->name);
  } else if (cause.kind == HITRACE__CAUSE_WAIT || has_no_holder) {
    const char *what = cause.kind == HITRACE__CAUSE_WAIT
                           ? "for a CPU"
                           : "for a stall of unknown code";
    cause.kind = HITRACE__CAUSE_WAIT;
    cause.name = hitrace__label_of(labels, hitrace__text_of(what));
    cause.site = HITRACE__GAP_SITE;
  } else if (period->stack != NULL) {
    const struct hitrace__frame *frame = hitrace__culprit(period->stack);
    cause.name = hitrace__label_of(labels, frame->function);
    cause.site = site_of(frame);
    cause.stack = period->stack;
    cause.late = period->late;
  }
  if (cause.kind == HITRACE__CAUSE_BLOCKED) cause.by_chain = period->chain;
  return cause;
}

/* Returns whether this is the first time that the period explains this chain,
 * and charges the stall that delayed it. */
static bool count_period(const struct explanation *all,
                         const struct hitrace__finding *finding) {
  struct hitrace__explainer *explainer = all->explainer;
  if (finding->blocker != NULL && all->part->is_final) {
    const struct hitrace__delay delay = {
        finding->blocker->charged_in != explainer->explanations,
        hitrace__elapsed(finding->from_ns, finding->to_ns)};
    finding->blocker->charged_in = explainer->explanations;
    hitrace__add_delay(&explainer->loops, finding->loop, finding->blocker,
                       delay);
  }
  if (finding->kind == HITRACE__CAUSE_WAIT) return false;
  const bool is_new = finding->period->counted_in != explainer->explanations;
  finding->period->counted_in = explainer->explanations;
  return is_new;
}

static void take_finding(void *context,
                         const struct hitrace__finding *finding) {
  struct explanation *all = context;
  struct hitrace__labels *labels = all->explainer->labels;
  const struct hitrace__node *node = all->stretch->node;
  struct hitrace__cause cause =
      finding->period != NULL ? found_cause(labels, finding) : plain_cause(all);
  if (finding->period != NULL) {
    cause.count = count_period(all, finding);
  } else {
    const unsigned bit = node != NULL ? 1U << cause.kind : 0;
    cause.count = (all->counted & bit) == 0;
    all->counted |= bit;
  }
  cause.ns = hitrace__elapsed(finding->from_ns, finding->to_ns);
  hitrace__causes_add(all->causes, labels, &cause);
  hitrace__label_drop(cause.name);
  if (all->tree == NULL) return;
  const struct hitrace__step step = {node != NULL ? node->id : 0,
                                     finding->from_ns, finding->to_ns,
                                     cause.kind};
  hitrace__tree_add_step(all->tree, &step);
}

static void explain_stretch(void *context,
                            const struct hitrace__stretch *stretch) {
  struct explanation *all = context;
  const struct hitrace__part *part = all->part;
  all->stretch = stretch;
  const struct hitrace__inquiry inquiry = {
      &all->explainer->loops, part->chain, part->thread,
      part->traces,           all,         take_finding};
  hitrace__blame(&inquiry, stretch);
}

static void enter_slice(void *context, const struct hitrace__node *node) {
  struct explanation *all = context;
  all->counted = 0;
  if (all->tree != NULL) hitrace__tree_mark(all->tree, node->id);
}

void hitrace__explain(struct hitrace__explainer *explainer,
                      const struct hitrace__part *part,
                      struct hitrace__array *causes,
                      struct hitrace__tree *tree) {
  struct explanation all = {explainer, part, causes, tree, NULL, 0};
  explainer->explanations++;
  const struct hitrace__path_visitor visitor = {&all, enter_slice,
                                                explain_stretch};
  explainer->labels->failed |=
      !hitrace__walk_path(&explainer->walker, part->nodes, part->node_count,
                          part->from_ns, part->to_ns, &visitor);
}

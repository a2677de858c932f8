#include "reader/analysis/causes/cause.h"

#include <stdlib.h>

#include "reader/model/stack.h"

const char *hitrace__cause_kind_name(enum hitrace__cause_kind kind) {
  static const char *const names[] = {"slice", "cpu",  "blocked",
                                      "gc",    "pool", "wait"};
  return names[kind];
}

struct hitrace__cause hitrace__other_causes(struct hitrace__labels *labels) {
  return (struct hitrace__cause){
      .name = hitrace__label_of(labels, hitrace__text_of("(other causes)"))};
}

static void merge(struct hitrace__cause *sum,
                  const struct hitrace__cause *cause) {
  sum->ns += cause->ns;
  sum->count += cause->count;
  const uint64_t longest = cause->longest_ns ? cause->longest_ns : cause->ns;
  if (longest <= sum->longest_ns) return;
  sum->longest_ns = longest;
  sum->stack = cause->stack;
  sum->late = cause->late;
  sum->by_chain = cause->by_chain;
}

static struct hitrace__cause *find(const struct hitrace__array *causes,
                                   const struct hitrace__cause *cause) {
  struct hitrace__cause *list = causes->items;
  for (size_t at = 0; at < causes->count; at++) {
    if (hitrace__cause_equal(&list[at], cause)) return &list[at];
  }
  return NULL;
}

void hitrace__causes_trim(struct hitrace__array *causes,
                          struct hitrace__labels *labels, size_t count) {
  if (causes->count <= count + 1) return;
  hitrace__causes_sort(causes);
  struct hitrace__cause other = hitrace__other_causes(labels);
  struct hitrace__cause *list = causes->items;
  while (causes->count > count) {
    const struct hitrace__cause *last = &list[--causes->count];
    other.ns += last->ns;
    other.count += last->count;
    hitrace__label_drop(last->name);
  }
  struct hitrace__cause *earlier = find(causes, &other);
  if (earlier == NULL) {
    list[causes->count++] = other;
    return;
  }
  merge(earlier, &other);
  hitrace__label_drop(other.name);
}

void hitrace__causes_add(struct hitrace__array *causes,
                         struct hitrace__labels *labels,
                         const struct hitrace__cause *cause) {
  if (cause->ns == 0) return;
  if (causes->count >= HITRACE__MAX_CAUSES && find(causes, cause) == NULL) {
    /* By half, so that a run of new names does not sort it each time. */
    hitrace__causes_trim(causes, labels, HITRACE__MAX_CAUSES / 2);
  }
  struct hitrace__cause *sum = find(causes, cause);
  if (sum == NULL) {
    sum = hitrace__array_push(causes, sizeof *sum);
    labels->failed |= sum == NULL;
    if (sum == NULL) return;
    sum->kind = cause->kind;
    sum->site = cause->site;
    sum->name = hitrace__label_hold(cause->name);
  }
  merge(sum, cause);
  if (sum->count == 0) sum->count = 1;
}

/* By insertion, as most lists have a handful. */
void hitrace__causes_sort(struct hitrace__array *causes) {
  struct hitrace__cause *list = causes->items;
  for (size_t next = 1; next < causes->count; next++) {
    const struct hitrace__cause cause = list[next];
    size_t at = next;
    for (; at > 0 && list[at - 1].ns < cause.ns; at--) list[at] = list[at - 1];
    list[at] = cause;
  }
}

void hitrace__causes_clear(struct hitrace__array *causes) {
  const struct hitrace__cause *list = causes->items;
  for (; causes->count != 0; causes->count--, list++) {
    hitrace__label_drop(list->name);
    hitrace__label_drop(list->by_name);
  }
}

static void put_label(struct hitrace__output *out,
                      const struct hitrace__label *label) {
  if (label != NULL) hitrace__put_bytes(out, label->bytes, label->size);
}

static void put_culprit(struct hitrace__output *out,
                        const struct hitrace__cause *cause) {
  if (cause->by_chain == 0) return;
  hitrace__put(out, ", in ");
  put_label(out, cause->by_name);
  hitrace__put(out, cause->by_name != NULL ? " " : "chain ");
  hitrace__put_hex(out, cause->by_chain, HITRACE__CHAIN_DIGITS);
}

void hitrace__put_cause(struct hitrace__output *out,
                        const struct hitrace__cause *cause) {
  /* What goes before a name, and what stands for a cause that has none. */
  static const char *const words[][2] = {
      {"", "a slice with no name"},
      {"running ", "its own code"},
      {"blocked by ", "blocked by other code"},
      {"garbage collection: ", "garbage collection"},
      {"queued for ", "queued for a pool"},
      {"waiting in ", "outside any slice"},
  };
  const char *start = words[cause->kind][!cause->name];
  if (cause->kind == HITRACE__CAUSE_WAIT && cause->site != 0) {
    start = cause->site == HITRACE__GAP_SITE ? "waiting " : "in no slice, ";
  }
  hitrace__put(out, start);
  if (cause->stack != NULL) {
    if (cause->late) hitrace__put(out, "a native call under ");
    hitrace__put_frame(out, hitrace__culprit(cause->stack));
  } else {
    put_label(out, cause->name);
  }
  put_culprit(out, cause);
}

#include "reader/stream/spans.h"

#include <stdlib.h>

#include "common/format.h"

/* A damaged file can make cycles, so every walk has an end. */
enum { MAX_STEPS = 64, MAX_UNUSED_ANCESTORS = 4096, PROCESS_SHIFT = 32 };

struct choice {
  uint64_t id; /* a slice's, or 0 */
  uint64_t order;
};

struct span {
  struct choice anchor;
  uint64_t owner_parent_id;
  struct slice *open; /* those that are not its owner */
  /* The nearest ancestor that had open slices when `up_order` had begun. */
  uint64_t up_order;
  uint32_t up;
  uint32_t parent;
  uint32_t process; /* the index of the one that anchored it, plus 1 */
  bool known : 1;
  bool settled : 1; /* it has taken what it inherits */
  bool linked : 1;  /* the anchor came from LINK_PARENT */
  bool owned : 1, owner_open : 1;
  bool shared : 1; /* other processes have entries of their own for it */
};

void hitrace__spans_init(struct hitrace__spans *spans) {
  *spans = (struct hitrace__spans){0};
  hitrace__map_init(&spans->recent, sizeof(struct span));
  hitrace__map_init(&spans->old, sizeof(struct span));
}

void hitrace__spans_free(struct hitrace__spans *spans) {
  hitrace__map_free(&spans->recent);
  hitrace__map_free(&spans->old);
  free(spans->path.items);
}

static struct span *peek(const struct hitrace__spans *spans, uint64_t chain,
                         uint64_t key) {
  struct span *span = hitrace__map_get(&spans->recent, chain, key);
  return span != NULL ? span : hitrace__map_get(&spans->old, chain, key);
}

/* Finds or adds an entry. Every earlier pointer to one becomes stale. */
static struct span *use(struct hitrace__spans *spans, uint64_t chain,
                        uint64_t key) {
  struct span *span = hitrace__map_put(&spans->recent, chain, key);
  if (span == NULL || span->known) return span;
  const struct span *old = hitrace__map_get(&spans->old, chain, key);
  if (old != NULL) *span = *old;
  span->known = true;
  return span;
}

bool hitrace__spans_forget_old(struct hitrace__spans *spans,
                               struct slice *all) {
  if (spans->recent.count < HITRACE__REMEMBERED_SPANS) return true;
  const struct hitrace__map forgotten = spans->old;
  spans->old = spans->recent;
  spans->recent = forgotten;
  for (; all != NULL; all = hitrace__older(all, LIST_ALL)) {
    const struct hitrace__key key = all->span;
    if (!all->in_span || hitrace__map_get(&spans->old, key.a, key.b)) continue;
    struct span *kept = hitrace__map_put(&spans->old, key.a, key.b);
    if (kept == NULL) return false;
    *kept = *(struct span *)hitrace__map_get(&forgotten, key.a, key.b);
  }
  hitrace__map_clear(&spans->recent);
  return true;
}

const struct slice *hitrace__enclosing(const struct slice *stack,
                                       const struct hitrace__read_id *id) {
  for (int step = 0; stack != NULL && step < MAX_STEPS; step++) {
    if (stack->info.begin.id.chain == id->chain) return stack;
    stack = hitrace__older(stack, LIST_MATCH);
  }
  return NULL;
}

static void consider(struct choice *best, const struct slice *slice) {
  if (slice != NULL && slice->order > best->order) {
    *best = (struct choice){slice->info.id, slice->order};
  }
}

bool hitrace__spans_note(struct hitrace__spans *spans,
                         const struct hitrace__read_id *id,
                         const struct slice *stack) {
  if (!id->valid) return true;
  struct span *span = use(spans, id->chain, id->span);
  if (span == NULL) return false;
  if (span->settled || id->span == 0) return true;
  span->parent = id->parent_span;
  const struct slice *maker = hitrace__enclosing(stack, id);
  if (maker != NULL && maker->info.begin.id.span == id->parent_span) {
    consider(&span->anchor, maker);
  }
  return true;
}

/* Span numbers are unique only within a process, and with DONOT_CREATE_SPAN
 * every process is in the same one. The first to anchor it has the plain key.
 */
static uint64_t own_key(uint32_t number, uint32_t process) {
  return (uint64_t)process << PROCESS_SHIFT | number;
}

static struct span *peek_from(const struct hitrace__spans *spans,
                              uint64_t chain, uint32_t number,
                              uint32_t process) {
  struct span *span = peek(spans, chain, number);
  if (span == NULL || !span->shared) return span;
  struct span *own = peek(spans, chain, own_key(number, process));
  return own != NULL ? own : span;
}

static void inherit(struct span *span, const struct span *parent,
                    uint64_t order) {
  if (parent->anchor.order > span->anchor.order ||
      (parent->anchor.id != 0 && span->anchor.id == 0)) {
    span->anchor = parent->anchor;
    span->linked = parent->linked;
  }
  span->up = parent->open != NULL ? span->parent : parent->up;
  span->up_order = parent->open != NULL ? order : parent->up_order;
}

/* Settles a span, after those of its ancestors that have had no event. */
static bool settle(struct hitrace__spans *spans, struct span *span,
                   const struct hitrace__read_id *id, uint32_t process,
                   uint64_t order) {
  uint32_t number = id->span;
  spans->path.count = 0;
  span->parent = id->parent_span;
  while (span != NULL && !span->settled &&
         spans->path.count < MAX_UNUSED_ANCESTORS) {
    struct span **step = hitrace__array_push(&spans->path, sizeof(void *));
    if (step == NULL) return false;
    *step = span;
    span->settled = true;
    const bool is_root = number == 0;
    number = span->parent;
    span = is_root ? NULL : peek_from(spans, id->chain, number, process);
  }
  while (spans->path.count != 0) {
    struct span *child =
        ((struct span **)spans->path.items)[--spans->path.count];
    if (span != NULL) inherit(child, span, order);
    span = child;
  }
  return true;
}

/* The entry for an event's span. `anchors` if the event will set its anchor. */
static struct span *enter(struct hitrace__spans *spans,
                          const struct hitrace__event *event, bool anchors,
                          uint64_t order, struct hitrace__key *key) {
  const struct hitrace__read_id *id = &event->id;
  const uint32_t process = event->source->process->index + 1;
  *key = (struct hitrace__key){id->chain, id->span};
  struct span *span = use(spans, key->a, key->b);
  if (span == NULL) return NULL;
  if (!span->settled && !settle(spans, span, id, process, order)) return NULL;
  if (anchors && span->process == 0) span->process = process;
  if (span->process == 0 || span->process == process) return span;

  const uint64_t own = own_key(id->span, process);
  const bool has_own = span->shared && peek(spans, id->chain, own) != NULL;
  if (!has_own && !anchors) return span;
  span->shared = true;
  const struct span first = {
      .anchor = span->anchor, .known = true, .settled = true};
  key->b = own;
  span = use(spans, key->a, key->b);
  if (span != NULL && !has_own) *span = first;
  return span;
}

static const struct slice *newest_open(const struct span *span, uint64_t order,
                                       bool async_only) {
  const struct slice *slice = span->open;
  for (int step = 0; slice != NULL && step < MAX_STEPS; step++) {
    if (slice->order <= order && (slice->info.async || !async_only)) {
      return slice;
    }
    slice = hitrace__older(slice, LIST_SPAN);
  }
  return NULL;
}

/* Ancestors whose slices have all ended are skipped from now on. */
static const struct slice *open_in_ancestor(
    const struct hitrace__spans *spans, struct span *span,
    const struct hitrace__event *event) {
  const uint32_t process = event->source->process->index + 1;
  for (int step = 0; span->up_order != 0 && step < MAX_STEPS; step++) {
    const struct span *up =
        peek_from(spans, event->id.chain, span->up, process);
    if (up == NULL) break;
    const struct slice *slice = newest_open(up, span->up_order, false);
    if (slice != NULL) return slice;
    span->up = up->up;
    span->up_order = up->up_order;
  }
  return NULL;
}

static uint64_t choose(const struct hitrace__spans *spans, struct span *span,
                       struct choice best, const struct hitrace__event *event,
                       const struct slice *stack) {
  consider(&best, hitrace__enclosing(stack, &event->id));
  if (span == NULL) return best.id;
  if (event->type != HITRACE__READ_ASYNC_BEGIN) {
    consider(&best, newest_open(span, UINT64_MAX, true));
  }
  consider(&best, open_in_ancestor(spans, span, event));
  return best.id;
}

bool hitrace__spans_place(struct hitrace__spans *spans,
                          struct hitrace__event *event,
                          const struct slice *stack, uint64_t order) {
  if (!event->id.valid) {
    event->parent_id = choose(spans, NULL, (struct choice){0}, event, stack);
    return true;
  }
  const bool links = event->type == HITRACE__READ_LINK &&
                     event->detail == HITRACE__LINK_PARENT;
  struct hitrace__key key;
  struct span *span = enter(spans, event, links, order, &key);
  if (span == NULL) return false;
  if (links) {
    span->anchor = (struct choice){event->value.bits, order};
    span->linked = true;
    span->owned = span->owner_open = false;
  }
  event->parent_id = choose(spans, span, span->anchor, event, stack);
  return true;
}

bool hitrace__spans_open(struct hitrace__spans *spans, struct slice *slice,
                         const struct slice *stack) {
  struct hitrace__event *begin = &slice->info.begin;
  if (!begin->id.valid) return hitrace__spans_place(spans, begin, stack, 0);
  struct span *span =
      enter(spans, begin, begin->owns_span, slice->order - 1, &slice->span);
  if (span == NULL) return false;
  slice->in_span = !slice->info.is_aside;
  slice->is_owner = begin->owns_span && !span->owner_open;

  /* Owners that take turns in one span are siblings. */
  struct choice anchor = span->anchor;
  if (slice->is_owner && span->owned) anchor.id = span->owner_parent_id;
  begin->parent_id = choose(spans, span, anchor, begin, stack);
  slice->info.remote_parent = span->linked && begin->parent_id == anchor.id;

  if (slice->info.is_aside) return true;
  if (!slice->is_owner) {
    hitrace__link(&span->open, slice, LIST_SPAN);
    return true;
  }
  span->anchor = (struct choice){slice->info.id, slice->order};
  span->owner_parent_id = begin->parent_id;
  span->owned = span->owner_open = true;
  span->linked = false;
  span->up_order = 0;
  return true;
}

void hitrace__spans_close(struct hitrace__spans *spans, struct slice *slice) {
  struct span *span = peek(spans, slice->span.a, slice->span.b);
  slice->in_span = false;
  if (!slice->is_owner) {
    hitrace__unlink(&span->open, slice, LIST_SPAN);
  } else if (span->anchor.id == slice->info.id) {
    span->owner_open = false;
  }
}

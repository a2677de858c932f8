#include "core/watch/hold.h"

#include "core/event/join.h"
#include "core/record/recording.h"
#include "core/watch/runtime.h"

enum {
  MS = 1000 * 1000,
  /* A stall is recorded again each time that it has doubled, or after this. */
  LONGEST_SILENCE_NS = 1000 * MS,
  /* Every program loads modules. Outside a chain, only this long is news. */
  LOADING_THRESHOLD_NS = 2000 * MS,
  /* Most native calls return, and then have a stack to be recorded with. */
  UNSEEN_THRESHOLD_NS = 100 * MS,
};

static const hitrace_context no_context;

static bool is_in_request(const hitrace_context *context) {
  return context->id.valid && !(context->trace_bits & HITRACE__TRACE_INHERITED);
}

static void record_stall(const struct hitrace__hold *hold,
                         struct hitrace__mark start, struct hitrace__mark end,
                         unsigned flags, const hitrace_context *context,
                         const struct hitrace__js_stack *stack) {
  const struct hitrace__writer *writer = hitrace__find_writer(hitrace__self());
  if (writer == NULL) return;
  const struct hitrace__stall_times times = {
      .start_ns =
          (int64_t)(start.ns - writer->recording->file.header->started_ns),
      .duration_ns = hitrace__less(end.ns, start.ns),
      .away_ns = hitrace__less(end.away_ns, start.away_ns),
      .gc_ns = hitrace__less(end.gc_ns, start.gc_ns),
      .tid = hold->tid};
  const struct hitrace__field field = {
      .tag = HITRACE__FIELD_STALL,
      .value = hitrace__text_at((const char *)&times, sizeof times)};
  if (stack != NULL && stack->is_of_caller) flags |= HITRACE__STACK_LATE;
  hitrace__record_with_stack(
      (struct hitrace__event){.type = HITRACE__EVENT_STALL,
                              .detail = (uint16_t)flags,
                              .fields = &field,
                              .field_count = 1,
                              .context = context},
      stack);
}

static uint64_t next_record_after(uint64_t length_ns) {
  return length_ns + hitrace__least(length_ns, LONGEST_SILENCE_NS);
}

const struct hitrace__js_stack *hitrace__hold_stack(
    const struct hitrace__hold *hold) {
  const struct hitrace__vote *best = NULL;
  for (uint32_t at = 0; hold->is_open && at < hold->vote_count; at++) {
    if (best == NULL || hold->votes[at].ns > best->ns) best = &hold->votes[at];
  }
  return best != NULL ? &best->stack : NULL;
}

const struct hitrace__js_stack *hitrace__hold_last_stack(
    const struct hitrace__hold *hold) {
  return hold->is_open && hold->latest != NULL ? &hold->latest->stack
                                               : hitrace__hold_stack(hold);
}

bool hitrace__hold_is_elusive(const struct hitrace__hold *hold) {
  enum { FEW = 3, TOO_MANY = 500 };
  const struct hitrace__js_stack *stack = hitrace__hold_stack(hold);
  return hold->is_open && hitrace__runtime.has_stacks &&
         hold->frameless_count >= FEW && hold->frameless_count < TOO_MANY &&
         (stack == NULL || !stack->is_of_program);
}

/* Counts only what the glimpses vouch for: when they come late, the time
 * between them can belong to any number of short callbacks. */
static bool is_stall(const struct hitrace__hold *hold,
                     struct hitrace__mark end) {
  const uint64_t own_ns =
      hitrace__least(hitrace__own_ns(hold->start, hold->first),
                     hold->period_ns) +
      hitrace__own_ns(hold->first, hold->last) +
      hitrace__least(hitrace__own_ns(hold->last, end), hold->period_ns);
  const struct hitrace__js_stack *stack = hitrace__hold_stack(hold);
  const bool is_loading =
      (stack != NULL && stack->is_loading) ||
      (hold->is_starting && (stack == NULL || !stack->is_of_program));
  return hold->threshold_ns != 0 && own_ns >= hold->threshold_ns &&
         (!is_loading || is_in_request(&hold->context) ||
          own_ns >= LOADING_THRESHOLD_NS);
}

static void close_hold(struct hitrace__hold *hold, struct hitrace__mark end) {
  if (!hold->is_open) return;
  const bool has_stalled = is_stall(hold, end);
  if (has_stalled || hold->next_record_ns != 0) {
    record_stall(hold, hold->start, end,
                 has_stalled ? 0 : HITRACE__STALL_EXCUSED, &hold->context,
                 has_stalled ? hitrace__hold_stack(hold) : NULL);
  }
  hold->has_stalled |= has_stalled;
  hold->is_open = false;
  hold->start = end;
}

static void withdraw_unseen(struct hitrace__hold *hold) {
  if (hold->unseen_since_ns == 0) return;
  const struct hitrace__mark start = {.ns = hold->unseen_since_ns};
  record_stall(hold, start, start, HITRACE__STALL_EXCUSED, &no_context, NULL);
  hold->unseen_since_ns = 0;
  hold->next_unseen_ns = 0;
}

void hitrace__hold_unseen(struct hitrace__hold *hold,
                          struct hitrace__mark asked, struct hitrace__mark now,
                          const hitrace_context *context) {
  const uint64_t own_ns = hitrace__own_ns(asked, now);
  const uint64_t least_ns =
      hold->is_starting ? LOADING_THRESHOLD_NS : UNSEEN_THRESHOLD_NS;
  if (hold->threshold_ns == 0 || own_ns < hold->threshold_ns ||
      own_ns < least_ns || own_ns < hold->next_unseen_ns) {
    return;
  }
  record_stall(hold, asked, now, HITRACE__STALL_ONGOING, context, NULL);
  hold->unseen_since_ns = asked.ns;
  hold->next_unseen_ns = next_record_after(own_ns);
}

void hitrace__hold_begin_turn(struct hitrace__hold *hold,
                              struct hitrace__mark start) {
  hold->is_open = false;
  hold->start = start;
}

void hitrace__hold_end_turn(struct hitrace__hold *hold,
                            struct hitrace__mark end) {
  withdraw_unseen(hold);
  close_hold(hold, end);
}

static bool is_of(const struct hitrace__hold *hold,
                  const hitrace_context *context) {
  return hold->is_open && hold->is_of_callback &&
         hold->context.id.chainId == context->id.chainId;
}

bool hitrace__hold_wants_stack(const struct hitrace__hold *hold,
                               const struct hitrace__glimpse *glimpse) {
  return is_of(hold, &glimpse->context) ||
         (!is_in_request(&glimpse->context) &&
          (hold->is_open || glimpse->async_id == 0));
}

/* From one tick or microtask to the next, Node runs under no request's id. */
static bool is_between_ticks(const struct hitrace__hold *hold,
                             const struct hitrace__glimpse *glimpse) {
  const struct hitrace__js_stack *stack = glimpse->stack;
  return hitrace__runtime.has_stacks && stack != NULL &&
         !stack->is_of_program && !is_in_request(&glimpse->context) &&
         (stack->is_of_tick || glimpse->async_id == 0) &&
         hitrace__own_ns(glimpse->asked, glimpse->taken) < hold->period_ns;
}

/* Ticks and microtasks belong to the callback before them. Node gives
 * microtasks the async id 0. */
static bool continues(const struct hitrace__hold *hold,
                      const struct hitrace__glimpse *glimpse) {
  return glimpse->is_of_callback && is_of(hold, &glimpse->context) &&
         (glimpse->async_id == hold->async_id || glimpse->async_id == 0 ||
          (glimpse->stack != NULL && glimpse->stack->is_of_tick));
}

static struct hitrace__mark halfway(struct hitrace__mark from,
                                    struct hitrace__mark to) {
  return (struct hitrace__mark){(from.ns + to.ns) / 2,
                                (from.away_ns + to.away_ns) / 2,
                                (from.gc_ns + to.gc_ns) / 2};
}

static void open_hold(struct hitrace__hold *hold,
                      const struct hitrace__glimpse *glimpse) {
  close_hold(hold, hold->is_of_callback ? halfway(hold->last, glimpse->asked)
                                        : hold->last);
  hold->is_open = true;
  hold->first = glimpse->asked;
  hold->voted = hold->start;
  hold->is_of_callback = glimpse->is_of_callback;
  hold->context = glimpse->is_of_callback ? glimpse->context : no_context;
  hold->next_record_ns = 0;
  hold->vote_count = 0;
  hold->latest = NULL;
  hold->frameless_count = 0;
}

/* When there are too many culprits, the one with the least time gives way. */
static struct hitrace__vote *vote_for(struct hitrace__hold *hold,
                                      uint64_t culprit) {
  struct hitrace__vote *weakest = &hold->votes[0];
  for (uint32_t at = 0; at < hold->vote_count; at++) {
    struct hitrace__vote *known = &hold->votes[at];
    if (known->stack.culprit == culprit) return known;
    if (known->ns < weakest->ns) weakest = known;
  }
  if (hold->vote_count < sizeof hold->votes / sizeof *hold->votes) {
    weakest = &hold->votes[hold->vote_count++];
  }
  if (hold->latest == weakest) hold->latest = NULL;
  weakest->ns = 0;
  return weakest;
}

static void vote(struct hitrace__hold *hold,
                 const struct hitrace__js_stack *stack, uint64_t ns) {
  struct hitrace__vote *chosen = vote_for(hold, stack->culprit);
  if (ns >= chosen->ns) chosen->stack = *stack;
  chosen->ns += ns;
  if (stack->is_of_program && !stack->is_of_caller) hold->latest = chosen;
}

void hitrace__hold_see(struct hitrace__hold *hold,
                       const struct hitrace__glimpse *glimpse) {
  withdraw_unseen(hold);
  if (is_between_ticks(hold, glimpse)) return;
  if (!continues(hold, glimpse)) open_hold(hold, glimpse);
  hold->last = glimpse->taken;
  hold->async_id = glimpse->async_id;
  const bool has_looked = glimpse->stack != NULL && glimpse->is_of_callback;
  if (has_looked && glimpse->stack->size == 0 &&
      hitrace__own_ns(glimpse->asked, glimpse->taken) < hold->period_ns) {
    hold->frameless_count++;
  } else if (has_looked) {
    /* Node's own frames between microtasks work for the program's. */
    enum { RUNTIME_DISCOUNT = 64 };
    const uint64_t ns = hitrace__own_ns(hold->voted, hold->last);
    const bool counts = glimpse->stack->is_of_program || glimpse->is_late;
    vote(hold, glimpse->stack, counts ? ns : ns / RUNTIME_DISCOUNT);
    hold->voted = hold->last;
  }

  const uint64_t length_ns = hitrace__less(hold->last.ns, hold->start.ns);
  if (length_ns >= hold->next_record_ns && is_stall(hold, hold->last)) {
    record_stall(hold, hold->start, hold->last, HITRACE__STALL_ONGOING,
                 &hold->context, hitrace__hold_stack(hold));
    hold->next_record_ns = next_record_after(length_ns);
  }
}

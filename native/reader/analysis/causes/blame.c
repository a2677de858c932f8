#include "reader/analysis/causes/blame.h"

enum {
  /* No timer is shorter, so a gap below this was hardly a wait. */
  BRIEF_NS = 1000000,
  /* How far out a stall's recorded start and end can be. */
  BLUR_NS = 4000000,
  /* If a loop was not seen to catch up, it is given this long. */
  CATCH_UP_NS = 100000000,
  /* A quick call takes no longer, even on a loop that is catching up. */
  FEW_TURNS_NS = 15000000,
  MAX_LAYERS = HITRACE__MAX_STALLED_LOOPS + 5,
};

/* Each layer explains only the time that those before it left. */
struct layer {
  const struct hitrace__loop *loop;
  enum hitrace__watched_kind kind;
};

struct trial {
  const struct hitrace__inquiry *inquiry;
  const struct hitrace__stretch *stretch;
  const struct hitrace__loop *home;    /* that of the stretch's slice */
  const struct hitrace__loop *resumed; /* where the chain went on after it */
  enum hitrace__role role;
  struct layer layers[MAX_LAYERS];
  size_t layer_count;
};

static int64_t earlier(int64_t a, int64_t b) { return a < b ? a : b; }
static int64_t later(int64_t a, int64_t b) { return a > b ? a : b; }

/* The chain's code can run at any time in a slice of its own, but in a call
 * only what it ran in parallel, which the call did not wait for. */
static bool runs_own_code(const struct trial *trial,
                          const struct hitrace__loop *loop) {
  return loop == trial->home && trial->role != HITRACE__ROLE_CALL &&
         trial->role != HITRACE__ROLE_POOL;
}

static bool is_right_after(const struct hitrace__period *stall,
                           int64_t caught_up_ns, int64_t time_ns) {
  if (hitrace__elapsed(time_ns, stall->end_ns) > BLUR_NS) return false;
  return caught_up_ns != INT64_MAX
             ? time_ns <= caught_up_ns
             : hitrace__elapsed(stall->end_ns, time_ns) <= CATCH_UP_NS;
}

/* Whether the chain ran before the loop had caught up with the stall, and so
 * had been ready when the stall ended. */
static bool resumed_after(const struct trial *trial,
                          const struct hitrace__loop *loop,
                          const struct hitrace__period *stall) {
  const int64_t due_ns = hitrace__caught_up_ns(loop, stall);
  const int64_t to_ns = trial->stretch->to_ns;
  if (loop == trial->resumed && is_right_after(stall, due_ns, to_ns)) {
    return true;
  }
  if (!runs_own_code(trial, loop)) return false;
  const struct hitrace__traces *traces = trial->inquiry->traces;
  if (traces == NULL) return false;
  for (uint32_t at = 0; at < traces->sighting_count; at++) {
    const struct hitrace__sighting *seen = &traces->sightings[at];
    if (seen->loop == loop && seen->time_ns <= to_ns &&
        is_right_after(stall, due_ns, seen->time_ns)) {
      return true;
    }
  }
  return false;
}

/* A call that had only just begun can need several more turns of the loop. A
 * slow one would hardly both begin and end with the stall. */
static bool fills(const struct hitrace__stretch *stretch, uint64_t overlap) {
  const uint64_t rest =
      hitrace__elapsed(stretch->from_ns, stretch->to_ns) - overlap;
  return rest <= overlap / 9 && rest <= FEW_TURNS_NS;
}

static bool stall_counts(const struct trial *trial,
                         const struct hitrace__loop *loop,
                         const struct hitrace__period *stall, bool is_own) {
  const struct hitrace__stretch *stretch = trial->stretch;
  if (is_own && runs_own_code(trial, loop)) return true;
  const uint64_t overlap =
      hitrace__elapsed(later(stall->start_ns, stretch->from_ns),
                       earlier(stall->end_ns, stretch->to_ns));
  if (overlap <= BLUR_NS && !stall->ongoing) return false;
  if (loop != trial->home && loop != trial->resumed) {
    /* A worker's or a child's: the stretch must end much as the stall does. */
    return is_own &&
           hitrace__elapsed(stretch->to_ns, stall->end_ns) <= BLUR_NS &&
           hitrace__elapsed(stall->end_ns, stretch->to_ns) <= overlap;
  }
  if (is_own && (stall->ongoing || stretch->to_ns <= stall->end_ns))
    return true;
  return (trial->role == HITRACE__ROLE_SYNC && loop == trial->home) ||
         (!is_own && loop == trial->resumed && fills(stretch, overlap)) ||
         resumed_after(trial, loop, stall);
}

static bool is_one_turn(const struct hitrace__loop *loop, int64_t from_ns,
                        int64_t to_ns) {
  const struct hitrace__periods turns =
      hitrace__periods_after(loop, HITRACE__WATCHED_BUSY, from_ns);
  return turns.next != turns.end && turns.next->start_ns <= from_ns &&
         turns.next->end_ns >= to_ns;
}

static bool pause_counts(const struct trial *trial,
                         const struct hitrace__loop *loop,
                         const struct hitrace__period *pause) {
  const bool is_in_slice = trial->role == HITRACE__ROLE_SYNC ||
                           pause->chain == trial->inquiry->chain;
  if (is_in_slice && runs_own_code(trial, loop)) return true;
  const int64_t to_ns = trial->stretch->to_ns;
  return loop == trial->resumed &&
         (hitrace__elapsed(pause->end_ns, to_ns) < BRIEF_NS ||
          is_one_turn(loop, pause->start_ns, to_ns));
}

/* Returns false if the period explains nothing. */
static bool judge(const struct trial *trial, const struct layer *layer,
                  const struct hitrace__period *period,
                  enum hitrace__cause_kind *kind) {
  const struct hitrace__loop *loop = layer->loop;
  bool is_own = period->chain == trial->inquiry->chain;
  if (layer->kind == HITRACE__WATCHED_GC) {
    *kind = HITRACE__CAUSE_GC;
    return pause_counts(trial, loop, period);
  }
  is_own |= period->chain == 0 && trial->role == HITRACE__ROLE_SYNC &&
            loop == trial->home;
  *kind = is_own ? HITRACE__CAUSE_CPU : HITRACE__CAUSE_BLOCKED;
  return layer->kind == HITRACE__WATCHED_STALL
             ? stall_counts(trial, loop, period, is_own)
             : is_own;
}

static void report(const struct trial *trial, struct hitrace__finding finding,
                   int64_t from_ns, int64_t to_ns) {
  finding.from_ns = from_ns;
  finding.to_ns = to_ns;
  if (from_ns < to_ns) trial->inquiry->found(trial->inquiry->context, &finding);
}

/* Code that was mostly off its CPU is not to blame for that share of any part
 * of its stall. */
static void report_part(const struct trial *trial,
                        const struct hitrace__period *stall,
                        struct hitrace__finding part, int64_t from_ns,
                        int64_t to_ns) {
  const uint64_t whole = hitrace__elapsed(stall->start_ns, stall->end_ns);
  int64_t ran_until_ns = to_ns;
  if (stall->away_ns > whole / 2) {
    const double ran = 1 - (double)stall->away_ns / (double)whole;
    ran_until_ns =
        from_ns + (int64_t)(ran * (double)hitrace__elapsed(from_ns, to_ns));
  }
  report(trial, part, from_ns, ran_until_ns);
  part.kind = HITRACE__CAUSE_WAIT;
  part.blocker = NULL;
  report(trial, part, ran_until_ns, to_ns);
}

/* Reports a stall or sample, but for the collector's pauses within it. */
static void report_code(const struct trial *trial,
                        struct hitrace__finding code) {
  if (code.kind == HITRACE__CAUSE_BLOCKED) code.blocker = code.period;
  int64_t cursor = code.from_ns;
  struct hitrace__finding pause = code;
  pause.kind = HITRACE__CAUSE_GC;
  struct hitrace__periods pauses =
      hitrace__periods_after(code.loop, HITRACE__WATCHED_GC, cursor);
  for (; pauses.next != pauses.end && pauses.next->start_ns < code.to_ns;
       pauses.next++) {
    pause.period = pauses.next;
    const int64_t start_ns = later(cursor, pauses.next->start_ns);
    report_part(trial, code.period, code, cursor, start_ns);
    cursor = later(start_ns, earlier(code.to_ns, pauses.next->end_ns));
    report_part(trial, code.period, pause, start_ns, cursor);
  }
  report_part(trial, code.period, code, cursor, code.to_ns);
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each layer */
static void try_layer(const struct trial *trial, size_t index, int64_t from_ns,
                      int64_t to_ns) {
  if (from_ns >= to_ns) return;
  if (index == trial->layer_count) {
    report(trial, (struct hitrace__finding){0}, from_ns, to_ns);
    return;
  }
  const struct layer *layer = &trial->layers[index];
  const struct hitrace__period *pending =
      layer->kind == HITRACE__WATCHED_STALL
          ? hitrace__pending_stall(layer->loop)
          : NULL;
  struct hitrace__periods periods =
      hitrace__periods_after(layer->loop, layer->kind, from_ns);
  for (; periods.next != periods.end && periods.next->start_ns < to_ns;
       periods.next++) {
    struct hitrace__period *period = periods.next;
    /* One that is still going on has got further than its last record. */
    const bool goes_on = period == pending && period->ongoing;
    struct hitrace__finding finding = {
        .from_ns = later(from_ns, period->start_ns),
        .to_ns = goes_on ? to_ns : earlier(to_ns, period->end_ns),
        .period = period,
        .loop = layer->loop};
    if (finding.from_ns >= finding.to_ns ||
        !judge(trial, layer, period, &finding.kind)) {
      continue;
    }
    try_layer(trial, index + 1, from_ns, finding.from_ns);
    if (finding.kind == HITRACE__CAUSE_GC) {
      report(trial, finding, finding.from_ns, finding.to_ns);
    } else {
      report_code(trial, finding);
    }
    from_ns = finding.to_ns;
  }
  try_layer(trial, index + 1, from_ns, to_ns);
}

static void add_layer(struct trial *trial, const struct hitrace__loop *loop,
                      enum hitrace__watched_kind kind) {
  if (loop == NULL || loop->periods[kind].count == 0) return;
  for (size_t at = 0; at < trial->layer_count; at++) {
    if (trial->layers[at].loop == loop && trial->layers[at].kind == kind)
      return;
  }
  trial->layers[trial->layer_count++] = (struct layer){loop, kind};
}

void hitrace__blame(const struct hitrace__inquiry *inquiry,
                    const struct hitrace__stretch *stretch) {
  const struct hitrace__node *node = stretch->node;
  if (inquiry->loops->period_count == 0) {
    const struct hitrace__finding nothing = {.from_ns = stretch->from_ns,
                                             .to_ns = stretch->to_ns};
    inquiry->found(inquiry->context, &nothing);
    return;
  }
  struct trial trial;
  trial.inquiry = inquiry;
  trial.stretch = stretch;
  trial.home =
      hitrace__loop_of(inquiry->loops, node ? node->thread : inquiry->thread);
  trial.resumed = hitrace__loop_of(inquiry->loops, stretch->resumed_on);
  trial.role = node != NULL ? node->role : HITRACE__ROLE_HANDLER;
  trial.layer_count = 0;
  add_layer(&trial, trial.home, HITRACE__WATCHED_STALL);
  add_layer(&trial, trial.resumed, HITRACE__WATCHED_STALL);
  const struct hitrace__traces *traces = inquiry->traces;
  for (uint32_t at = 0; traces != NULL && at < traces->stalled_count; at++) {
    add_layer(&trial, traces->stalled[at], HITRACE__WATCHED_STALL);
  }
  if (runs_own_code(&trial, trial.home)) {
    add_layer(&trial, trial.home, HITRACE__WATCHED_SAMPLE);
  }
  add_layer(&trial, trial.home, HITRACE__WATCHED_GC);
  add_layer(&trial, trial.resumed, HITRACE__WATCHED_GC);
  try_layer(&trial, 0, stretch->from_ns, stretch->to_ns);
}

bool hitrace__ran_throughout(const struct hitrace__loops *loops,
                             const struct hitrace__stretch *stretch) {
  const struct hitrace__node *node = stretch->node;
  if (stretch->resumed_on != node->thread) return false;
  const uint64_t ns = hitrace__elapsed(stretch->from_ns, stretch->to_ns);
  if (ns < BRIEF_NS) return true;
  const uint32_t alone_ns = stretch->next != NULL
                                ? stretch->next->alone_before_start_ns
                                : node->alone_before_end_ns;
  const struct hitrace__loop *loop = hitrace__loop_of(loops, node->thread);
  return alone_ns >= ns && loop != NULL &&
         is_one_turn(loop, stretch->from_ns, stretch->to_ns);
}

/* Remembers what held each event loop, and when: the evidence for causes. */
#ifndef HITRACE_READER_LOOPS_H
#define HITRACE_READER_LOOPS_H

#include "reader/base/label.h"
#include "reader/model/stack.h"
#include "reader/model/watch.h"

/* A stall, a sample, a pause, a busy turn, or the moment of catching up. */
struct hitrace__period {
  int64_t start_ns, end_ns;
  uint64_t chain;
  union {
    const struct hitrace__stack *stack;
    struct hitrace__label *name; /* of a pause */
  };
  uint64_t away_ns;
  /* The last explanations that counted it as a cause, and as a delay. */
  uint32_t counted_in, charged_in;
  bool ongoing, late;
};

enum { HITRACE__PERIOD_KINDS = HITRACE__WATCHED_GC + 1 };

struct hitrace__loop {
  struct hitrace__key key; /* its process's index, and its thread id */
  /* By hitrace__watched_kind, each in order of time. */
  struct hitrace__array periods[HITRACE__PERIOD_KINDS];
};

/* What a stall cost the chains that it blocked. */
struct hitrace__delay {
  uint64_t chains, ns;
};

struct hitrace__loops {
  struct hitrace__labels *labels; /* its `failed` says that memory ran out */
  struct hitrace__stacks *stacks;
  struct hitrace__map loops;  /* to struct hitrace__loop *, which stay put */
  struct hitrace__map delays; /* by loop and the stall's start */
  size_t period_count;
};

void hitrace__loops_init(struct hitrace__loops *loops,
                         struct hitrace__labels *labels,
                         struct hitrace__stacks *stacks);
void hitrace__loops_free(struct hitrace__loops *loops);

/* Returns the loop that `watched` is about, or NULL if it was not kept. */
struct hitrace__loop *hitrace__loops_take(
    struct hitrace__loops *loops, const struct hitrace__event *event,
    const struct hitrace__watched *watched);

/* NULL for NULL, and for a thread of which nothing is known. */
static inline struct hitrace__loop *hitrace__loop_of(
    const struct hitrace__loops *loops, const struct hitrace__thread *thread) {
  if (thread == NULL || loops->loops.count == 0) return NULL;
  struct hitrace__loop **loop =
      hitrace__map_get(&loops->loops, thread->process->index, thread->tid);
  return loop != NULL ? *loop : NULL;
}

struct hitrace__periods {
  struct hitrace__period *next, *end;
};

/* Those of one kind that end after that time. */
struct hitrace__periods hitrace__periods_after(const struct hitrace__loop *loop,
                                               enum hitrace__watched_kind kind,
                                               int64_t time_ns);

/* When all that was ready during the stall had run, or INT64_MAX if that has
 * not been seen. */
int64_t hitrace__caught_up_ns(const struct hitrace__loop *loop,
                              const struct hitrace__period *stall);

/* The loop's last stall if it has not caught up with it, or else NULL. */
const struct hitrace__period *hitrace__pending_stall(
    const struct hitrace__loop *loop);

void hitrace__add_delay(struct hitrace__loops *loops,
                        const struct hitrace__loop *loop,
                        const struct hitrace__period *stall,
                        struct hitrace__delay delay);
struct hitrace__delay hitrace__delay_of(const struct hitrace__loops *loops,
                                        const struct hitrace__process *process,
                                        uint32_t tid, int64_t start_ns);

/* A time by which about half of the periods had ended. */
int64_t hitrace__loops_midpoint(const struct hitrace__loops *loops);
/* Forgets those that had ended by then. */
void hitrace__loops_forget(struct hitrace__loops *loops, int64_t until_ns);

#endif

#include "core/watch/loop.h"

#include <errno.h>

#include "core/id/frames.h"
#include "core/os/thread_times.h"
#include "core/watch/runtime.h"

enum {
  US = 1000,
  /* Running JS takes an interrupt within microseconds. After this much CPU
   * time, or this much time in all, native code had been keeping it waiting. */
  LATE_CPU_NS = 150 * US,
  LATE_NS = 1000 * US,
  /* An older reading of the clocks would make a prompt answer seem late. */
  STALE_NS = LATE_CPU_NS / 3,
  /* A long hold is looked at less often, which keeps its end within 3%. */
  LOOKS_PER_HOLD = 16,
  ELUSIVE_PERIOD_NS = 200 * US,
  LONGEST_PERIOD_NS = 20000 * US,
};

struct hitrace__lock hitrace__watch_lock = HITRACE__LOCK_INIT;
_Thread_local struct hitrace__loop *hitrace__this_loop;

static struct hitrace__mark mark_turn(struct hitrace__loop *loop, uint64_t turn,
                                      uint64_t now_ns) {
  const uint64_t first_due_ns = turn + loop->hold.period_ns;
  const uint64_t due_ns =
      loop->due_ns > first_due_ns ? loop->due_ns : first_due_ns;
  if (loop->turn == turn) {
    const bool was_excused = loop->time.latest.ns > due_ns;
    return hitrace__own_time_mark(
        &loop->time, was_excused ? loop->time.latest.ns : due_ns, now_ns);
  }
  struct hitrace__mark start = {.ns = turn, .gc_ns = loop->gc_before_turn_ns};
  hitrace__own_time_begin(&loop->time, &start, due_ns, now_ns);
  hitrace__hold_begin_turn(&loop->hold, start);
  loop->hold.is_starting = turn == loop->first_turn;
  loop->turn = turn;
  loop->away_before_turn_ns = start.away_ns;
  return loop->time.latest;
}

/* Takes the watcher's question, and fills in the glimpse's times. */
static bool take_question(struct hitrace__loop *loop, uint64_t turn,
                          uint64_t now_ns, struct hitrace__glimpse *glimpse) {
  const bool is_asked = turn != 0 && loop->question.turn == turn;
  loop->question.turn = 0;
  if (!is_asked) return false;
  glimpse->asked = loop->question.mark;
  glimpse->taken = mark_turn(loop, turn, now_ns);
  const uint64_t gc_ns = glimpse->taken.gc_ns - glimpse->asked.gc_ns;
  glimpse->is_late =
      loop->time.cpu_ns - loop->question.cpu_ns > gc_ns + LATE_CPU_NS ||
      hitrace__own_ns(glimpse->asked, glimpse->taken) > gc_ns + LATE_NS;
  return true;
}

static void record_sample(const struct hitrace__loop *loop,
                          const struct hitrace__glimpse *glimpse) {
  const uint64_t period_ns = loop->sample_period_ns;
  const uint64_t missed =
      hitrace__own_ns(glimpse->asked, glimpse->taken) / period_ns;
  const struct hitrace__js_stack *stack = glimpse->stack;
  hitrace__record_with_stack(
      (struct hitrace__event){.type = HITRACE__EVENT_SAMPLE,
                              .detail = stack != NULL && stack->is_of_caller
                                            ? HITRACE__STACK_LATE
                                            : 0,
                              .value = (1 + missed) * period_ns,
                              .context = &glimpse->context},
      stack);
}

/* Finds whose long native call it was, when the stack cannot tell. Either a
 * collection saw that, or V8 still carries what it did when we asked. */
static bool find_caller(const struct hitrace__loop *loop,
                        struct hitrace__glimpse *glimpse) {
  if (glimpse->taken.gc_ns != glimpse->asked.gc_ns) {
    glimpse->context = loop->vitals.gc_context;
    return true;
  }
  return loop->thread->frames != NULL &&
         *loop->thread->frame == loop->question.frame;
}

static void take_stack(struct hitrace__loop *loop,
                       struct hitrace__glimpse *glimpse) {
  const hitrace_context current = hitrace__peek(loop->thread);
  hitrace__js_stack_take(&loop->js, glimpse->is_late, &loop->stack);
  glimpse->stack = &loop->stack;
  if (loop->stack.proves_callback) {
    glimpse->is_of_callback = true;
    glimpse->context = current;
  }
  if (!glimpse->is_of_callback) glimpse->context = (hitrace_context){0};
}

/* An interrupt can outlive its loop, so it carries no pointer to it. */
static void answer(void *isolate, void *unused) {
  (void)unused;
  struct hitrace__loop *loop = hitrace__this_loop;
  if (loop == NULL) return;
  const int saved_errno = errno;
  struct hitrace__glimpse glimpse = {.context = hitrace__peek(loop->thread)};
  if (hitrace__runtime.async_id != NULL) {
    glimpse.async_id = hitrace__runtime.async_id(isolate);
  }
  hitrace__lock(&hitrace__watch_lock);
  const bool is_asked =
      take_question(loop, loop->busy_since_ns, hitrace__os_boot_ns(), &glimpse);
  const bool wants_sample = loop->question.wants_sample;
  /* Most turns are long for their many callbacks, and need no stack. */
  const bool wants_stack = wants_sample || glimpse.is_late ||
                           hitrace__hold_wants_stack(&loop->hold, &glimpse);
  /* Hooks are JS, so they take the interrupt before they change the id. */
  glimpse.is_of_callback = !glimpse.is_late || loop->thread->frames == NULL ||
                           find_caller(loop, &glimpse);
  loop->is_owed = is_asked;
  hitrace__unlock(&hitrace__watch_lock);
  if (!is_asked) return;

  if (wants_stack) take_stack(loop, &glimpse);
  if (wants_sample) record_sample(loop, &glimpse);
  hitrace__lock(&hitrace__watch_lock);
  loop->is_owed = false;
  hitrace__hold_see(&loop->hold, &glimpse);
  const bool is_recorded = wants_sample || loop->hold.next_record_ns != 0;
  const struct hitrace__js_stack *held = hitrace__hold_stack(&loop->hold);
  /* Asked while we were in here, and so of us. */
  loop->question.turn = 0;
  hitrace__unlock(&hitrace__watch_lock);
  if (wants_sample) hitrace__places_note(&loop->places, &loop->stack);
  if (is_recorded && held != NULL) hitrace__places_note(&loop->places, held);
  errno = saved_errno;
}

/* The question is dated after it is put. The watcher can lose its CPU at any
 * point, and the callbacks that ran meanwhile would pass for one native call.
 */
static void ask(struct hitrace__loop *loop, uint64_t turn, bool wants_sample) {
  if (!loop->is_owed && hitrace__runtime.request_interrupt != NULL) {
    loop->is_owed = true;
    hitrace__runtime.request_interrupt(loop->js.isolate, answer, NULL);
  }
  loop->question.turn = turn;
  loop->question.wants_sample = wants_sample;
  if (loop->thread->frames != NULL) {
    loop->question.frame =
        __atomic_load_n(loop->thread->frame, __ATOMIC_RELAXED);
  }
  const uint64_t now_ns = hitrace__os_boot_ns();
  if (now_ns > loop->time.latest.ns + STALE_NS) mark_turn(loop, turn, now_ns);
  loop->question.mark = loop->time.latest;
  loop->question.cpu_ns = loop->time.cpu_ns;
}

static void keep_waiting(struct hitrace__loop *loop, struct hitrace__mark now) {
  /* Under hooks the id lies still while native code runs. Where V8 carries it,
   * only the loop's own thread can read it. */
  hitrace_context context = {0};
  if (loop->thread->frames == NULL) context = loop->thread->shared.current;
  hitrace__hold_unseen(&loop->hold, loop->question.mark, now, &context);
}

static uint64_t pause_after_look(const struct hitrace__loop *loop,
                                 uint64_t now_ns) {
  if (hitrace__hold_is_elusive(&loop->hold) &&
      loop->question.mark.ns == loop->time.latest.ns) {
    return ELUSIVE_PERIOD_NS;
  }
  const uint64_t since_ns =
      loop->hold.is_open ? loop->hold.start.ns : loop->question.mark.ns;
  const uint64_t pause_ns = hitrace__least(
      hitrace__less(now_ns, since_ns) / LOOKS_PER_HOLD, LONGEST_PERIOD_NS);
  return pause_ns > loop->period_ns ? pause_ns : loop->period_ns;
}

uint64_t hitrace__loop_look(struct hitrace__loop *loop, uint64_t now_ns,
                            bool wants_sample) {
  const uint64_t turn = loop->busy_since_ns;
  const uint64_t period_ns = loop->hold.period_ns;
  if (turn == 0) {
    hitrace__own_time_glance(&loop->time);
    return now_ns > loop->idle_since_ns + period_ns / 2 ? 0
                                                        : now_ns + period_ns;
  }
  if (loop->turn != turn) loop->next_look_ns = turn + period_ns;
  const bool wants_look = loop->period_ns != 0 && now_ns >= loop->next_look_ns;
  if (wants_look || wants_sample) {
    const struct hitrace__mark now = mark_turn(loop, turn, now_ns);
    if (loop->question.turn == turn) {
      loop->question.wants_sample |= wants_sample;
      keep_waiting(loop, now);
    } else {
      ask(loop, turn, wants_sample);
    }
    loop->next_look_ns = now_ns + pause_after_look(loop, now_ns);
  } else if (loop->turn != turn) {
    hitrace__own_time_glance(&loop->time);
  }
  return loop->period_ns != 0 ? loop->next_look_ns : UINT64_MAX;
}

bool hitrace__loop_end_turn(struct hitrace__loop *loop, uint64_t turn,
                            uint64_t now_ns, bool is_last) {
  hitrace__lock(&hitrace__watch_lock);
  const uint64_t away_before_ns = loop->turn == turn
                                      ? loop->away_before_turn_ns
                                      : loop->time.latest.away_ns;
  struct hitrace__glimpse glimpse = {0};
  /* No JS ran after the question. What ends a thread is Node's own work. */
  if (take_question(loop, turn, now_ns, &glimpse) && !is_last &&
      hitrace__own_ns(glimpse.asked, glimpse.taken) > LATE_NS) {
    if (loop->question.wants_sample) record_sample(loop, &glimpse);
    hitrace__hold_see(&loop->hold, &glimpse);
  }
  const struct hitrace__mark end = mark_turn(loop, turn, now_ns);
  const struct hitrace__js_stack *held = hitrace__hold_stack(&loop->hold);
  hitrace__hold_end_turn(&loop->hold, end);
  const bool has_stalled = loop->hold.has_stalled;
  loop->hold.has_stalled = false;
  hitrace__unlock(&hitrace__watch_lock);

  if (has_stalled) loop->polls_behind = 2;
  if (has_stalled && held != NULL) hitrace__places_note(&loop->places, held);
  return end.away_ns - away_before_ns < (now_ns - turn) / 10;
}

void hitrace__loop_last_words(void) {
  const struct hitrace__loop *loop = hitrace__this_loop;
  if (loop == NULL) return;
  const hitrace_context context = hitrace__peek(loop->thread);
  hitrace__lock(&hitrace__watch_lock);
  const struct hitrace__js_stack *stack = hitrace__hold_last_stack(&loop->hold);
  if (loop->turn == loop->busy_since_ns && stack != NULL &&
      loop->hold.context.id.chainId == context.id.chainId) {
    hitrace__record_with_stack(
        (struct hitrace__event){.type = HITRACE__EVENT_EXIT,
                                .context = &context},
        stack);
  }
  hitrace__unlock(&hitrace__watch_lock);
}

#include "reader/analysis/death/verdict.h"

#include <sys/wait.h>

#include "reader/analysis/death/symbols.h"

/* The longest time between two steps of one death. */
enum { JUST_BEFORE_NS = 2000 * 1000 * 1000 };

struct trial {
  struct hitrace__evidence *evidence;
  struct hitrace__stacks *stacks;
  const struct hitrace__death_note *note;
  struct hitrace__death *death;
  struct hitrace__witness *culprit;
};

static bool is_just_before(const struct hitrace__witness *witness,
                           const struct hitrace__witness *later) {
  return witness->tid != 0 &&
         hitrace__elapsed(witness->time_ns, later->time_ns) < JUST_BEFORE_NS;
}

static bool is_programs(const struct hitrace__stack *stack) {
  return stack != NULL &&
         hitrace__place_origin(hitrace__culprit(stack)->place) !=
             HITRACE__ORIGIN_RUNTIME;
}

static const struct hitrace__stack *native_stack(const struct trial *trial) {
  struct hitrace__evidence *evidence = trial->evidence;
  const struct hitrace__death_note *note = trial->note;
  if (!evidence->has_native_stack && note->stack_size <= sizeof note->stack) {
    evidence->native_stack =
        hitrace__native_stack(trial->stacks, trial->death->source->process,
                              hitrace__text_at(note->stack, note->stack_size));
  }
  evidence->has_native_stack = true;
  return evidence->native_stack;
}

/* Whether JS said who was ending the process. */
static bool blame_caller(const struct trial *trial) {
  const struct hitrace__witness *caller = &trial->evidence->exit;
  const bool is_exit = trial->death->reason == HITRACE__DEATH_EXIT;
  if (caller->tid == 0 || caller->tid != trial->culprit->tid ||
      !(is_exit || is_just_before(caller, trial->culprit))) {
    return false;
  }
  *trial->culprit = *caller;
  return true;
}

static void blame_thrower(const struct trial *trial) {
  const struct hitrace__witness *uncaught = &trial->evidence->uncaught;
  const struct hitrace__witness *in_worker = &trial->evidence->in_worker;
  if (!is_just_before(uncaught, trial->culprit)) return;
  /* Node throws a worker's error again on the main thread. */
  const bool is_workers =
      in_worker->tid != 0 && in_worker->stack == uncaught->stack &&
      hitrace__text_equal(in_worker->error, uncaught->error);
  *trial->culprit = is_workers ? *in_worker : *uncaught;
}

/* Whether Node called it for an uncaught exception or a rejection. */
static bool is_in_error_listener(const struct hitrace__stack *stack) {
  if (stack == NULL) return false;
  for (uint32_t at = 0; at < stack->count; at++) {
    if (hitrace__text_equal(
            stack->frames[at].place->file,
            hitrace__text_of("node:internal/process/promises"))) {
      return true;
    }
  }
  /* Further in, this one also runs the code of `node -e`. */
  return hitrace__text_equal(
      stack->frames[stack->count - 1].place->file,
      hitrace__text_of("node:internal/process/execution"));
}

static void blame_exit(const struct trial *trial) {
  enum { LISTENER_THREW = 7 }; /* Node's status */
  struct hitrace__witness *culprit = trial->culprit;
  const struct hitrace__witness *uncaught = &trial->evidence->uncaught;
  const bool has_caller = blame_caller(trial);
  const bool follows_error = is_just_before(uncaught, culprit);
  if (!has_caller && follows_error && trial->note->number == LISTENER_THREW) {
    trial->death->reason = HITRACE__DEATH_EXCEPTION;
    blame_thrower(trial);
    return;
  }
  if (!has_caller) culprit->stack = native_stack(trial);
  /* A listener that first flushes its logs exits in the thrower's chain. */
  if (follows_error &&
      (is_in_error_listener(culprit->stack) ||
       (culprit->chain != 0 && culprit->chain == uncaught->chain))) {
    const struct hitrace__stack *caller = culprit->stack;
    blame_thrower(trial);
    culprit->stack = caller;
  }
  /* main() returned, or the event loop ran dry. */
  if (!is_programs(culprit->stack)) *culprit = (struct hitrace__witness){0};
}

static void blame_allocator(const struct trial *trial) {
  const struct hitrace__witness *stall = &trial->evidence->last_stall;
  if (!blame_caller(trial) && stall->tid == trial->culprit->tid &&
      stall->chain != 0 && stall->chain == trial->culprit->chain) {
    *trial->culprit = *stall;
  }
}

static void blame_stall(const struct trial *trial) {
  *trial->culprit = (struct hitrace__witness){0};
  size_t cursor = 0;
  for (const struct hitrace__witness *stall;
       (stall = hitrace__map_next(&trial->evidence->stalls, &cursor, NULL));) {
    if (stall->duration_ns > trial->culprit->duration_ns) {
      *trial->culprit = *stall;
    }
  }
  trial->death->stalled_ns = trial->culprit->duration_ns;
}

/* A program can recover from a signal, and be ended by something else later. */
static bool is_note_final(const struct trial *trial) {
  const struct hitrace__death *death = trial->death;
  switch (atomic_load(&trial->note->cause)) {
    case HITRACE__NOTED_SIGNAL:
      return death->source->state == HITRACE__SOURCE_KILLED &&
             (death->signal == 0 || death->signal == trial->note->number) &&
             hitrace__elapsed(trial->culprit->time_ns,
                              trial->evidence->latest_ns) < JUST_BEFORE_NS;
    case HITRACE__NOTED_EXIT:
      return death->signal == 0;
    default:
      return trial->note->cause == HITRACE__NOTED_OOM ||
             trial->note->cause == HITRACE__NOTED_EXCEPTION;
  }
}

static void follow_note(const struct trial *trial) {
  struct hitrace__death *death = trial->death;
  death->time_ns = trial->culprit->time_ns;
  switch (atomic_load(&trial->note->cause)) {
    case HITRACE__NOTED_SIGNAL:
      death->reason = HITRACE__DEATH_SIGNAL;
      death->signal = trial->note->number;
      if (trial->note->tid == 0) {
        blame_stall(trial);
      } else if (!blame_caller(trial)) {
        trial->culprit->stack = native_stack(trial);
      }
      return;
    case HITRACE__NOTED_OOM:
      death->reason = HITRACE__DEATH_OOM;
      blame_allocator(trial);
      return;
    case HITRACE__NOTED_EXCEPTION:
      death->reason = HITRACE__DEATH_EXCEPTION;
      blame_thrower(trial);
      break;
    default:
      death->reason = HITRACE__DEATH_EXIT;
      blame_exit(trial);
  }
  if (death->exit_code == 0) death->exit_code = trial->note->number;
}

bool hitrace__judge(struct hitrace__evidence *evidence,
                    struct hitrace__stacks *stacks,
                    const struct hitrace__source *source,
                    struct hitrace__death *death,
                    struct hitrace__witness *culprit) {
  const struct hitrace__death_note *note = source->death;
  const int status = (int)(note->waited - 1);
  if (source->state == HITRACE__SOURCE_LIVE ||
      source->state == HITRACE__SOURCE_SNAPSHOT || status == 0) {
    return false;
  }
  *death =
      (struct hitrace__death){.source = source, .time_ns = source->ended_ns};
  if (note->waited != 0 && WIFSIGNALED(status))
    death->signal = WTERMSIG(status);
  if (note->waited != 0 && WIFEXITED(status)) {
    death->exit_code = WEXITSTATUS(status);
  }
  *culprit = (struct hitrace__witness){
      .tid = note->tid, .chain = note->chain, .span = note->span};
  if (__builtin_add_overflow(source->started_ns, note->time_ns,
                             &culprit->time_ns) ||
      note->time_ns < 0 || note->time_ns > INT64_MAX / 4) {
    culprit->time_ns = source->ended_ns;
  }

  const struct trial trial = {evidence, stacks, note, death, culprit};
  if (is_note_final(&trial)) {
    follow_note(&trial);
  } else if (death->exit_code != 0) {
    death->reason = HITRACE__DEATH_EXIT;
    *culprit = (struct hitrace__witness){0};
  } else if (death->signal != 0 || source->state == HITRACE__SOURCE_KILLED) {
    death->reason =
        death->signal != 0 ? HITRACE__DEATH_SIGNAL : HITRACE__DEATH_UNKNOWN;
    blame_stall(&trial);
  } else {
    return false;
  }
  death->tid = culprit->tid;
  death->chain = culprit->chain;
  death->error = culprit->error;
  death->stack = culprit->stack;
  return true;
}

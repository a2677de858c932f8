#include "core/watch/watcher.h"

#include <limits.h>

#include "core/base/gate.h"
#include "core/os/thread_times.h"

static struct hitrace__loop *loops;
static bool is_started;
/* Set before the loops are read, as a loop reads it after it says that it is
 * busy. So one of the two always sees the other. */
static _Atomic uint32_t is_parked;

/* Returns when to look again, or 0 if every loop is asleep. */
static uint64_t look_at_loops(uint64_t now_ns, uint64_t *sample_due_ns) {
  const uint64_t sample_period_ns = loops != NULL ? loops->sample_period_ns : 0;
  const bool wants_sample = *sample_due_ns != 0 && now_ns >= *sample_due_ns;
  uint64_t due_ns = 0;
  for (struct hitrace__loop *loop = loops; loop != NULL; loop = loop->next) {
    const uint64_t ns = hitrace__loop_look(loop, now_ns, wants_sample);
    if (ns != 0 && (due_ns == 0 || ns < due_ns)) due_ns = ns;
  }
  *sample_due_ns = 0;
  if (due_ns != 0 && sample_period_ns != 0) {
    *sample_due_ns = (now_ns / sample_period_ns + 1) * sample_period_ns;
    due_ns = hitrace__least(due_ns, *sample_due_ns);
  }
  for (struct hitrace__loop *loop = loops; loop != NULL; loop = loop->next) {
    loop->due_ns = due_ns;
  }
  return due_ns;
}

static bool is_any_busy(void) {
  for (const struct hitrace__loop *loop = loops; loop; loop = loop->next) {
    if (loop->busy_since_ns != 0) return true;
  }
  return false;
}

static void *watch(void *unused) {
  (void)unused;
  for (uint64_t sample_due_ns = 0;;) {
    if (hitrace__gate() == 0) {
      sample_due_ns = 0;
      hitrace__os_wait((const void *)&hitrace__gate_word, 0, INT_MAX);
      continue;
    }
    hitrace__lock(&hitrace__watch_lock);
    const uint64_t now_ns = hitrace__os_boot_ns();
    const uint64_t due_ns = look_at_loops(now_ns, &sample_due_ns);
    if (due_ns == 0) {
      is_parked = true;
      if (is_any_busy()) is_parked = false;
    }
    hitrace__unlock(&hitrace__watch_lock);

    if (due_ns == 0) {
      hitrace__os_wait((const void *)&is_parked, true, INT_MAX);
    } else {
      hitrace__os_sleep(hitrace__less(due_ns, now_ns));
    }
  }
  return NULL;
}

void hitrace__watcher_rouse(void) {
  if (is_parked && atomic_exchange(&is_parked, false)) {
    hitrace__os_wake((const void *)&is_parked);
  }
}

/* The watcher and the other loops stayed behind, perhaps with the lock. */
static void forget_loops(void) {
  hitrace__watch_lock = (struct hitrace__lock)HITRACE__LOCK_INIT;
  hitrace__this_loop = NULL;
  loops = NULL;
}

int hitrace__watcher_add(struct hitrace__loop *loop) {
  hitrace__lock(&hitrace__watch_lock);
  const int error =
      is_started ? 0 : hitrace__os_start_thread(watch, "hitrace-loops");
  if (error == 0) {
    if (!is_started) pthread_atfork(NULL, NULL, forget_loops);
    is_started = true;
    loop->next = loops;
    loops = loop;
  }
  hitrace__unlock(&hitrace__watch_lock);
  hitrace__watcher_rouse();
  return error;
}

void hitrace__watcher_remove(struct hitrace__loop *loop) {
  hitrace__lock(&hitrace__watch_lock);
  struct hitrace__loop **link = &loops;
  while (*link != NULL && *link != loop) link = &(*link)->next;
  if (*link != NULL) *link = loop->next;
  hitrace__unlock(&hitrace__watch_lock);
}

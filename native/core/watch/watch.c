#include "core/watch/watch.h"

#include <errno.h>
#include <stdlib.h>

#include "core/base/gate.h"
#include "core/base/variables.h"
#include "core/base/warn.h"
#include "core/watch/pool.h"
#include "core/watch/runtime.h"
#include "core/watch/watcher.h"

enum {
  MS = 1000 * 1000,
  DEFAULT_THRESHOLD_NS = 20 * MS,
  MAX_THRESHOLD_MS = 3600 * 1000,
  LOOKS_PER_THRESHOLD = 4,
  SHORTEST_PERIOD_NS = MS,
  LONGEST_PERIOD_NS = 20 * MS,
  BUSY_TURN_NS = 2 * MS,
  /* Samples keep finding new places, and JS need not hear of each at once. */
  MAPPING_PERIOD_NS = 250 * MS,
};

static const hitrace_context no_context;
static uint64_t threshold_ns;
static bool takes_samples;

static void read_settings(void) {
  threshold_ns = hitrace__duration_setting("HITRACE_STALL_MS", MAX_THRESHOLD_MS,
                                           DEFAULT_THRESHOLD_NS);
  takes_samples = hitrace__switch_setting("HITRACE_PROFILE", false);
}

bool hitrace__wants_stalls(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_settings);
  return threshold_ns != 0;
}

bool hitrace__wants_watching(void) {
  return hitrace__wants_stalls() || takes_samples;
}

static void record(enum hitrace__watch_event type, uint64_t value) {
  hitrace__record_with_stack(
      (struct hitrace__event){
          .type = type, .value = value, .context = &no_context},
      NULL);
}

static void begin_turn(struct hitrace__loop *loop) {
  atomic_store_explicit(
      &loop->gc_before_turn_ns,
      atomic_load_explicit(&loop->time.gc_ns, memory_order_relaxed),
      memory_order_relaxed);
  loop->busy_since_ns = hitrace__os_boot_ns();
  hitrace__watcher_rouse();
}

static void end_turn(struct hitrace__loop *loop, bool is_last) {
  const uint64_t turn = loop->busy_since_ns;
  if (turn == 0) return;
  const uint64_t now_ns = hitrace__os_boot_ns();
  atomic_store_explicit(&loop->idle_since_ns, now_ns, memory_order_relaxed);
  atomic_store_explicit(&loop->busy_since_ns, 0, memory_order_release);
  if (hitrace__gate() == 0) return;

  const uint64_t turn_ns = now_ns - turn;
  const bool has_run = turn_ns < loop->hold.period_ns ||
                       hitrace__loop_end_turn(loop, turn, now_ns, is_last);
  if (is_last) return;
  if (threshold_ns != 0) {
    if (turn_ns >= BUSY_TURN_NS && has_run)
      record(HITRACE__EVENT_BUSY, turn_ns);
    hitrace__vitals_end_turn(&loop->vitals, turn_ns, now_ns);
  }
  const bool is_first = loop->next_mapping_ns == 0;
  if (is_first ||
      (loop->places.waiting_size != 0 &&
       (loop->polls_behind != 0 || now_ns >= loop->next_mapping_ns))) {
    loop->next_mapping_ns = now_ns + MAPPING_PERIOD_NS;
    loop->mapper->wake(loop->mapper);
  }
}

/* After a stall, the loop has caught up once it has handled one whole poll, or
 * finds nothing to do. */
static int poll_behind(struct hitrace__loop *loop, struct epoll_event *events,
                       int room, int timeout_ms, const sigset_t *signals) {
  if (--loop->polls_behind != 0) {
    const int count =
        epoll_pwait(loop->poll_descriptor, events, room, 0, signals);
    if (count != 0 || timeout_ms == 0) return count;
    loop->polls_behind = 0;
  }
  record(HITRACE__EVENT_CAUGHT_UP, 0);
  return epoll_pwait(loop->poll_descriptor, events, room, timeout_ms, signals);
}

int hitrace__poll(int descriptor, struct epoll_event *events, int room,
                  int timeout_ms, const sigset_t *signals) {
  struct hitrace__loop *loop = hitrace__this_loop;
  /* execSync() runs a loop of its own, and that is a stall of ours. */
  if (loop == NULL || descriptor != loop->poll_descriptor) {
    return epoll_pwait(descriptor, events, room, timeout_ms, signals);
  }
  end_turn(loop, false);
  const int count =
      loop->polls_behind != 0
          ? poll_behind(loop, events, room, timeout_ms, signals)
          : epoll_pwait(descriptor, events, room, timeout_ms, signals);
  const int saved_errno = errno;
  begin_turn(loop);
  errno = saved_errno;
  return count;
}

void hitrace__watch_set_idle(bool is_idle) {
  struct hitrace__loop *loop = hitrace__this_loop;
  if (loop == NULL) return;
  if (is_idle) {
    end_turn(loop, false);
  } else {
    begin_turn(loop);
  }
}

/* process.exit() runs no clean-up hooks. */
static void end_last_turn(void) {
  if (hitrace__this_loop != NULL) end_turn(hitrace__this_loop, true);
}

static void start_process(void) {
  atexit(end_last_turn);
  if (hitrace__runtime.has_stacks && hitrace__runtime.request_interrupt) return;
  hitrace__warn(
      "this runtime does not offer V8's stack traces, so stalls and samples "
      "are recorded without a stack");
}

static struct hitrace__loop *create_loop(
    const struct hitrace__watch_options *options, const void *uv_loop) {
  const size_t folder_size = strlen(options->own_folder);
  struct hitrace__loop *loop = calloc(1, sizeof *loop + folder_size);
  if (loop == NULL) return NULL;
  loop->js.env = options->env;
  if (hitrace__runtime.current_isolate != NULL) {
    loop->js.isolate = hitrace__runtime.current_isolate();
  }
  loop->js.own_folder = hitrace__text_at(
      memcpy(loop + 1, options->own_folder, folder_size), folder_size);
  loop->thread = hitrace__self();
  loop->poll_descriptor = hitrace__runtime.poll_descriptor(uv_loop);
  loop->mapper = options->mapper;
  hitrace__own_time_init(&loop->time);

  uint64_t period_ns =
      hitrace__least(threshold_ns / LOOKS_PER_THRESHOLD, LONGEST_PERIOD_NS);
  if (period_ns < SHORTEST_PERIOD_NS) period_ns = SHORTEST_PERIOD_NS;
  loop->period_ns = threshold_ns != 0 ? period_ns : 0;
  loop->sample_period_ns = takes_samples ? HITRACE__SAMPLE_PERIOD_NS : 0;
  loop->hold.tid = loop->time.tid;
  loop->hold.threshold_ns = threshold_ns;
  loop->hold.period_ns =
      threshold_ns != 0 ? period_ns : HITRACE__SAMPLE_PERIOD_NS;
  loop->busy_since_ns = loop->first_turn = hitrace__os_boot_ns();
  loop->vitals = (struct hitrace__vitals){.isolate = loop->js.isolate,
                                          .worker = options->worker,
                                          .gc_total_ns = &loop->time.gc_ns};
  return loop;
}

void hitrace__watch_start(const struct hitrace__watch_options *options) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  void *uv_loop = NULL;
  if (hitrace__this_loop != NULL ||
      hitrace__runtime.event_loop(options->env, &uv_loop) != 0) {
    return;
  }
  pthread_once(&once, start_process);
  struct hitrace__loop *loop = create_loop(options, uv_loop);
  const int error = loop != NULL ? hitrace__watcher_add(loop) : -ENOMEM;
  if (error != 0) {
    hitrace__warn("cannot watch the event loop: %s", strerror(-error));
    free(loop);
    return;
  }
  hitrace__this_loop = loop;
  if (threshold_ns != 0) hitrace__vitals_start(&loop->vitals);
}

void hitrace__watch_stop(void) {
  struct hitrace__loop *loop = hitrace__this_loop;
  if (loop == NULL) return;
  end_turn(loop, true);
  hitrace__watcher_remove(loop);
  hitrace__pool_leave_all();
  if (threshold_ns != 0) hitrace__vitals_stop(&loop->vitals);
  hitrace__this_loop = NULL;
  hitrace__places_free(&loop->places);
  free(loop);
}

#include "core/js/watch_binding.h"

#include <errno.h>

#include "core/base/gate.h"
#include "core/base/warn.h"
#include "core/napi/imports.h"
#include "core/watch/death/death.h"
#include "core/watch/loop.h"
#include "core/watch/pool.h"
#include "core/watch/runtime.h"

static bool sees_polls;

/* libuv has no hook between its poll and the callbacks that follow. */
static void redirect_polls(void) {
  const struct hitrace__redirect redirect = {
      "epoll_pwait", (uintptr_t)epoll_pwait, (uintptr_t)hitrace__poll};
  const void *in_libuv =
      (const void *)(uintptr_t)hitrace__runtime.poll_descriptor;
  struct hitrace__object libuv;
  const int count = hitrace__runtime.event_loop != NULL && in_libuv != NULL &&
                            hitrace__object_at(in_libuv, &libuv)
                        ? hitrace__redirect_imports(&libuv, &redirect, 1)
                        : 0;
  sees_polls = count > 0;
  if (sees_polls || hitrace__gate() == 0) return;
  hitrace__warn("cannot watch the event loop, so stalls are not recorded: %s",
                count == 0 ? "it is not libuv's" : strerror(-count));
}

static bool start(const struct hitrace__watch_options *options) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!hitrace__wants_watching()) return false;
  hitrace__runtime_find();
  pthread_once(&once, redirect_polls);
  if (sees_polls) hitrace__watch_start(options);
  return hitrace__this_loop != NULL && hitrace__wants_stalls();
}

static bool next_place(struct hitrace__js_place *place) {
  struct hitrace__script_place next;
  if (hitrace__this_loop == NULL ||
      !hitrace__places_next(&hitrace__this_loop->places, &next)) {
    return false;
  }
  *place =
      (struct hitrace__js_place){next.script, next.at.line, next.at.column};
  return true;
}

static void record_place(struct hitrace__js_place generated,
                         struct hitrace__js_place original) {
  hitrace__places_record(
      (struct hitrace__script_place){generated.script,
                                     {generated.line, generated.column}},
      (struct hitrace__script_place){original.script,
                                     {original.line, original.column}});
}

static struct hitrace__pool_job *pool_enter(struct hitrace__text name,
                                            int work) {
  return hitrace__pool_enter(name, (enum hitrace__pool_work)work);
}

static void note_caller(void *env, const char *own_folder, int status) {
  hitrace__runtime_find();
  const struct hitrace__js_thread thread = {
      .env = env,
      .isolate = hitrace__runtime.has_stacks
                     ? hitrace__runtime.current_isolate()
                     : NULL,
      .own_folder = hitrace__text_of(own_folder)};
  hitrace__deaths_note_caller(&thread, status);
}

const struct hitrace__watch_binding hitrace__watch_table = {
    .start = start,
    .stop = hitrace__watch_stop,
    .set_idle = hitrace__watch_set_idle,
    .next_place = next_place,
    .record_place = record_place,
    .pool_enter = pool_enter,
    .pool_leave = hitrace__pool_leave,
    .watch_deaths = hitrace__deaths_watch_js,
    .note_uncaught = hitrace__deaths_note_uncaught,
    .note_caller = note_caller,
};

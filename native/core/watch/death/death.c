#include "core/watch/death/death.h"

#include <stdlib.h>

#include "core/base/variables.h"
#include "core/capture/recorder.h"
#include "core/id/frames.h"
#include "core/watch/death/native_stack.h"
#include "core/watch/death/note.h"
#include "core/watch/death/signals.h"
#include "core/watch/loop.h"
#include "core/watch/runtime.h"

enum { STATUS_MASK = 0xff };

/* `caller` is 0 for no native stack. */
static void note_exit(int status, uintptr_t caller) {
  status &= STATUS_MASK;
  if (status != 0 && caller != 0 && hitrace__recorder_header() != NULL) {
    hitrace__native_stack_prepare();
  }
  struct hitrace__death_note *note = hitrace__note_claim();
  if (note == NULL) return;
  if (status == 0) {
    note->cause = HITRACE__NOTED_NOTHING;
  } else if (note->cause == HITRACE__NOTED_EXCEPTION) {
    note->number = status;
  } else {
    hitrace__note_write(note, HITRACE__NOTED_EXIT, status, true);
    hitrace__note_chain(note);
    if (caller != 0) hitrace__native_stack_write(note, caller, false);
  }
  hitrace__note_release();
}

#ifdef __GLIBC__
/* Only glibc tells an exit handler the status. */
static void on_status(int status, void *unused) {
  (void)unused;
  note_exit(status, (uintptr_t)__builtin_return_address(0));
}
#endif

void hitrace__deaths_startup(void) {
#ifdef __GLIBC__
  on_exit(on_status, NULL);
#endif
  if (hitrace__switch_setting("HITRACE_CRASH", false)) {
    hitrace__catch_fatal_signals();
  }
}

__attribute__((noinline)) static void note_oom(void) {
  struct hitrace__death_note *note = hitrace__note_claim();
  if (note == NULL) return;
  hitrace__note_write(note, HITRACE__NOTED_OOM, 0, true);
  hitrace__note_chain(note);
  hitrace__note_release();
  hitrace__loop_last_words();
}

/* Node's handler prints the native stack. A tail call keeps us out of that. */
static void on_oom(const char *location, const void *details) {
  const bool *is_of_heap = details; /* how a v8::OOMDetails starts */
  if (*is_of_heap) note_oom();
  hitrace__runtime.node_oom_handler(location, details);
}

void hitrace__deaths_watch_js(void) {
  const struct hitrace__runtime *v8 = &hitrace__runtime;
  hitrace__runtime_find();
  if (v8->set_oom_handler != NULL && v8->node_oom_handler != NULL) {
    v8->set_oom_handler(v8->current_isolate(), on_oom);
  }
  if (hitrace__switch_setting("HITRACE_CRASH", true)) {
    hitrace__catch_fatal_signals();
  }
}

void hitrace__deaths_note_uncaught(struct hitrace__text error,
                                   struct hitrace__text stack,
                                   bool is_unhandled) {
  struct hitrace__thread *self = hitrace__self();
  const hitrace_context context = hitrace__peek(self);
  const struct hitrace__field fields[] = {
      {.tag = HITRACE__FIELD_ERROR, .value = error},
      {.tag = HITRACE__FIELD_TEXT, .value = stack}};
  hitrace__record(self,
                  &(struct hitrace__event){
                      .type = HITRACE__EVENT_UNCAUGHT,
                      .flags = HITRACE_LEVEL_MAX,
                      .detail = is_unhandled ? HITRACE__UNCAUGHT_UNHANDLED : 0,
                      .fields = fields,
                      .field_count = sizeof fields / sizeof *fields,
                      .context = &context});
  /* A worker's exception goes to its parent, which may handle it. */
  if (!is_unhandled || !hitrace__os_is_main_thread()) return;
  struct hitrace__death_note *note = hitrace__note_claim();
  if (note == NULL) return;
  hitrace__note_write(note, HITRACE__NOTED_EXCEPTION, 1, true);
  hitrace__note_chain(note);
  hitrace__note_release();
}

void hitrace__deaths_note_caller(const struct hitrace__js_thread *thread,
                                 int status) {
  struct hitrace__js_stack stack;
  hitrace__js_stack_take(thread, false, &stack);
  const hitrace_context context = hitrace__peek(hitrace__self());
  hitrace__record_with_stack(
      (struct hitrace__event){.type = HITRACE__EVENT_EXIT,
                              .value = (uint64_t)status & STATUS_MASK,
                              .context = &context},
      &stack);
  if (hitrace__this_loop != NULL) {
    hitrace__places_note(&hitrace__this_loop->places, &stack);
  }
  if (status != 0) note_exit(status, 0);
}

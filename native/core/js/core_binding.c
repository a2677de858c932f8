#include "core/js/core_binding.h"

#include "core/base/gate.h"
#include "core/capture/capture.h"
#include "core/capture/recorder.h"
#include "core/event/thread_exit.h"
#include "core/id/traceparent.h"
#include "core/js/request.h"
#include "core/record/names.h"
#include "core/trace/remote.h"

static struct hitrace__shared *shared(void) { return &hitrace__self()->shared; }

static void define_name(struct hitrace__text text) {
  hitrace__names_define(text);
  hitrace__thread_watch_exit(hitrace__self());
}

static int32_t add_listener(struct hitrace__audience *audience) {
  hitrace__capture_watch();
  return hitrace__listeners_add(audience);
}

const struct hitrace__core_binding hitrace__core_table = {
    .shared = shared,
    .gate = (void *)&hitrace__gate_word,
    .perform = hitrace__perform,
    .perform_with = hitrace__perform_with,
    .define_name = define_name,
    .traceparent_join = hitrace__traceparent_join,
    .traceparent_write = hitrace__traceparent_write,
    .inherit_chain = hitrace__inherit_chain,
    .set_script = hitrace__recorder_set_script,
    .listeners_add = add_listener,
    .listeners_next = hitrace__listeners_next,
    .listeners_dismiss = hitrace__listeners_dismiss,
};

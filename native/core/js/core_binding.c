#include "core/js/core_binding.h"

#include "core/js/binding.h"
#include "core/base/gate.h"
#include "core/record/names.h"
#include "core/capture/recorder.h"
#include "core/js/request.h"
#include "core/id/traceparent.h"

static struct hitrace__shared *shared(void) { return &hitrace__self()->shared; }

static const struct hitrace__core_binding core = {
    .shared = shared,
    .gate = (void *)&hitrace__gate_word,
    .perform = hitrace__perform,
    .perform_with = hitrace__perform_with,
    .define_name = hitrace__names_define,
    .traceparent_join = hitrace__traceparent_join,
    .traceparent_write = hitrace__traceparent_write,
    .inherit_chain = hitrace__inherit_chain,
    .set_script = hitrace__recorder_set_script,
    .listeners_add = hitrace__listeners_add,
    .listeners_next = hitrace__listeners_next,
    .listeners_dismiss = hitrace__listeners_dismiss,
};

HITRACE__OFFER_BINDING("core", core)

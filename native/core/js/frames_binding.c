#include "core/js/frames_binding.h"

#include "core/capture/recorder.h"
#include "core/event/current.h"

static void look(void) { hitrace__current(hitrace__self()); }

static void note_mechanism(void) {
  hitrace__recorder_set_context(hitrace__self()->frames ? "v8" : "hooks");
}

const struct hitrace__frames_binding hitrace__frames_table = {
    .attach = hitrace__frames_attach,
    .verify = hitrace__frames_verify,
    .detach = hitrace__frames_detach,
    .set_root = hitrace__frames_set_root,
    .look = look,
    .refresh = hitrace__frames_refresh,
    .note_mechanism = note_mechanism,
};

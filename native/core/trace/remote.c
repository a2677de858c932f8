#include "core/trace/remote.h"

#include <errno.h>

#include "core/base/variables.h"
#include "core/event/current.h"
#include "core/id/ids.h"
#include "core/os/os.h"
#include "core/trace/slice.h"

static _Atomic uint64_t inherited_parent;

/* Makes a child of the sender's span. Returns the sender's slice id, or 0. */
static uint64_t join(struct hitrace__text text, uint32_t trace_bits,
                     hitrace_context *out) {
  *out = (hitrace_context){.reserved = 0};
  const uint64_t parent = hitrace__traceparent_read(text, out);
  if (parent == 0) return 0;
  out->trace_bits |= trace_bits;
  hitrace__descend(out);
  hitrace__record_link(hitrace__self(), out, HITRACE__LINK_PARENT, parent);
  return parent;
}

bool hitrace__traceparent_join(struct hitrace__text text,
                               hitrace_context *out) {
  return join(text, 0, out) != 0;
}

int hitrace_traceparent_parse(const char *text, hitrace_context *out) {
  return out != NULL && hitrace__traceparent_join(hitrace__text_of(text), out)
             ? 0
             : -EINVAL;
}

int hitrace_traceparent_format(char *out, size_t size) {
  struct hitrace__thread *self = hitrace__self();
  if (out == NULL || size < HITRACE_TRACEPARENT_SIZE) return -ENOBUFS;
  out[0] = '\0';
  hitrace_context span = *hitrace__current(self);
  if (!span.id.valid) return -ESRCH;

  const bool owns_span = hitrace__descend(&span);
  struct hitrace__event event = {.name = hitrace__text_of("inject"),
                                 .detail = HITRACE__SLICE_PRODUCER,
                                 .context = &span};
  const uint64_t task_id = hitrace__slice_open(self, &event, owns_span);
  hitrace__slice_close(self, &event, task_id, false);
  hitrace__traceparent_write(&span, task_id, out);
  return 0;
}

void hitrace__inherit_chain(void) {
  const struct hitrace__text text = hitrace__text_setting("TRACEPARENT");
  if (text.size == 0 || !hitrace__os_is_main_thread() || inherited_parent != 0)
    return;
  hitrace_context context;
  inherited_parent = join(text, HITRACE__TRACE_INHERITED, &context);
  if (inherited_parent != 0) hitrace__set_current(hitrace__self(), &context);
}

uint64_t hitrace__inherited_parent(void) { return inherited_parent; }

/* Keeps a thread's `current` in step with the context that V8 carries. C pulls
 * that when it looks, and pushes a change of its own by calling JS. On any
 * other thread, and under async hooks, `current` is always right and these do
 * nothing. docs/internals/context.md has the whole design. */
#ifndef HITRACE_CORE_FRAMES_H
#define HITRACE_CORE_FRAMES_H

#include "core/base/thread.h"

/* The context that runs on the calling thread now. It makes no span and changes
 * nothing, so a signal handler, a V8 interrupt or a GC callback may call it. */
hitrace_context hitrace__peek(const struct hitrace__thread *self);

void hitrace__pull_frame(struct hitrace__thread *self);

/* The current context, whose span may still be due. Never calls into V8. */
static inline const hitrace_context *hitrace__pull(
    struct hitrace__thread *self) {
  if (self->frames != NULL) hitrace__pull_frame(self);
  return &self->shared.current;
}

/* After a pull and a change of `current`. Where JS must not run, these leave
 * the change for JS to find, until the running callback returns. A span is made
 * by any marker, wherever that is, so it is pushed only from an addon's
 * function. */
void hitrace__push_id(struct hitrace__thread *self);
void hitrace__push_span(struct hitrace__thread *self);

/* Has JS take up `current`. */
typedef void hitrace__adopt(void *state);

/* With the arguments of hitrace__v8_learn(), and `expected` in `operand`. */
bool hitrace__frames_attach(uintptr_t frame, uintptr_t context,
                            hitrace__adopt *adopt, void *state);
/* Whether what was learnt also gives `operand`, for another frame and call. */
bool hitrace__frames_verify(void);
void hitrace__frames_detach(void);

/* `operand` becomes the context of a frame that has none. */
void hitrace__frames_set_root(void);
/* For JS, when it finds a change that could not be pushed. */
void hitrace__frames_refresh(void);

#endif

#include "core/id/frames.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/id/v8_heap.h"

typedef void gc_callback(void *isolate, int type, int flags, void *state);
typedef void add_gc_callback(void *isolate, gc_callback *callback, void *state,
                             int types);
typedef void remove_gc_callback(void *isolate, gc_callback *callback,
                                void *state);

/* v8::GCType: the three collectors, and the weak callbacks that follow them. */
enum { COLLECTIONS = 1 | 2 | 4 | 16 };

struct hitrace__frames {
  struct hitrace__v8_layout layout;
  hitrace_context root;
  /* What the latest pull found. A change that was not pushed stands until a
   * pull finds something else. */
  hitrace_context pulled;
  int32_t pulled_turn;
  bool was_due;
  bool is_js_adopting;
  volatile sig_atomic_t gc_depth;
  /* Outside any handler. */
  uint64_t blocked_signals;
  hitrace__adopt *adopt;
  void *adopt_state;

  /* Members of v8::Isolate, each taking it first. */
  void *isolate;
  bool (*has_exception)(void *isolate);
  add_gc_callback *add_prologue, *add_epilogue;
  remove_gc_callback *remove_prologue, *remove_epilogue;
};

/* One bit for each. A handler runs with its own signal among them. */
static uint64_t blocked_signals(void) {
  sigset_t set;
  uint64_t bits = 0;
  if (pthread_sigmask(SIG_BLOCK, NULL, &set) == 0) {
    memcpy(&bits, &set, sizeof bits);
  }
  return bits;
}

static bool is_same(const hitrace_context *a, const hitrace_context *b) {
  return memcmp(a, b, sizeof *a) == 0;
}

/* Returns whether the running callback still needs a span of its own. */
static bool read_frame(const struct hitrace__thread *self, uintptr_t frame,
                       hitrace_context *out) {
  struct hitrace__carried carried;
  if (!hitrace__v8_read(&self->frames->layout, frame, &carried)) {
    carried = (struct hitrace__carried){.context = self->frames->root};
  }
  *out = carried.context;
  const unsigned flags = out->id.flags & (HITRACE_FLAG_INCLUDE_ASYNC |
                                          HITRACE_FLAG_DONOT_CREATE_SPAN);
  return flags == HITRACE_FLAG_INCLUDE_ASYNC &&
         carried.turn != self->shared.turn;
}

static bool has_own_change(const struct hitrace__thread *self,
                           const hitrace_context *carried) {
  return (self->shared.state & HITRACE__CHANGED) &&
         self->frames->pulled_turn == self->shared.turn &&
         is_same(carried, &self->frames->pulled);
}

hitrace_context hitrace__peek(const struct hitrace__thread *self) {
  if (self->frames == NULL || self->frames->gc_depth != 0) {
    return self->shared.current;
  }
  hitrace_context carried;
  read_frame(self, *self->frame, &carried);
  return has_own_change(self, &carried) ? self->shared.current : carried;
}

void hitrace__pull_frame(struct hitrace__thread *self) {
  struct hitrace__frames *frames = self->frames;
  struct hitrace__shared *shared = &self->shared;
  if (frames->gc_depth != 0) return;
  hitrace_context carried;
  self->pulled_frame = *self->frame;
  const bool is_due = read_frame(self, self->pulled_frame, &carried);
  if (has_own_change(self, &carried)) return;
  frames->pulled = shared->current = carried;
  frames->pulled_turn = shared->turn;
  frames->was_due = is_due;
  shared->state = (shared->state & HITRACE__ENDED) | HITRACE__UNRECORDED |
                  (is_due ? HITRACE__SPAN_DUE : 0);
}

void hitrace__push_id(struct hitrace__thread *self) {
  struct hitrace__frames *frames = self->frames;
  struct hitrace__shared *shared = &self->shared;
  if (frames == NULL || frames->is_js_adopting || shared->is_js_calling) return;
  if (is_same(&shared->current, &frames->pulled) &&
      frames->was_due == ((shared->state & HITRACE__SPAN_DUE) != 0)) {
    shared->state &= ~(uint32_t)HITRACE__CHANGED;
    return;
  }
  /* Running JS would also discard an exception that an addon has thrown. */
  if (frames->gc_depth != 0 ||
      (blocked_signals() & ~frames->blocked_signals) != 0 ||
      frames->has_exception(frames->isolate)) {
    return;
  }
  const int saved_errno = errno;
  frames->is_js_adopting = true;
  frames->adopt(frames->adopt_state);
  frames->is_js_adopting = false;
  errno = saved_errno;
  hitrace__pull_frame(self);
}

void hitrace__push_span(struct hitrace__thread *self) {
  const struct hitrace__frames *frames = self->frames;
  if (frames != NULL && hitrace__v8_is_in_addon_call(&frames->layout)) {
    hitrace__push_id(self);
  }
}

/* Until the collection ends, the thread keeps the context that it has now. */
static void before_gc(void *isolate, int type, int flags, void *state) {
  (void)isolate, (void)type, (void)flags;
  struct hitrace__thread *self = state;
  hitrace__pull_frame(self);
  /* A signal handler must not see the count before the context. */
  atomic_signal_fence(memory_order_seq_cst);
  self->frames->gc_depth++;
}

static void after_gc(void *isolate, int type, int flags, void *state) {
  (void)isolate, (void)type, (void)flags;
  struct hitrace__thread *self = state;
  /* Another frame may get the address that the pulled one had. */
  self->shared.state |= HITRACE__UNRECORDED;
  self->frames->gc_depth--;
}

#define FIND(function, name)                         \
  (((function) = __extension__(__typeof__(function)) \
        dlsym(RTLD_DEFAULT, "_ZN2v87Isolate" name)) != NULL)
#define GC_CALLBACK "EPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEPvES4_"

static bool find_v8(struct hitrace__frames *frames) {
  void *(*current_isolate)(void) = NULL;
  if (FIND(current_isolate, "10GetCurrentEv") &&
      FIND(frames->has_exception, "19HasPendingExceptionEv") &&
      FIND(frames->add_prologue, "21AddGCPrologueCallback" GC_CALLBACK "S2_") &&
      FIND(frames->add_epilogue, "21AddGCEpilogueCallback" GC_CALLBACK "S2_") &&
      FIND(frames->remove_prologue, "24RemoveGCPrologueCallback" GC_CALLBACK) &&
      FIND(frames->remove_epilogue, "24RemoveGCEpilogueCallback" GC_CALLBACK)) {
    frames->isolate = current_isolate();
  }
  dlerror();
  return frames->isolate != NULL;
}

bool hitrace__frames_attach(uintptr_t frame, uintptr_t context,
                            hitrace__adopt *adopt, void *state) {
  struct hitrace__thread *self = hitrace__self();
  struct hitrace__frames *frames = calloc(1, sizeof *frames);
  if (frames == NULL || self->frames != NULL || !find_v8(frames) ||
      !hitrace__v8_learn(&frames->layout, frames->isolate, frame, context,
                         &self->shared.operand)) {
    free(frames);
    return false;
  }
  frames->adopt = adopt;
  frames->adopt_state = state;
  frames->blocked_signals = blocked_signals();
  frames->add_prologue(frames->isolate, before_gc, self, COLLECTIONS);
  frames->add_epilogue(frames->isolate, after_gc, self, COLLECTIONS);
  self->frame = frames->layout.frame;
  atomic_signal_fence(memory_order_seq_cst);
  self->frames = frames;
  return true;
}

bool hitrace__frames_verify(void) {
  struct hitrace__thread *self = hitrace__self();
  hitrace_context carried;
  return !read_frame(self, *self->frame, &carried) &&
         is_same(&carried, &self->shared.operand) &&
         hitrace__v8_is_in_addon_call(&self->frames->layout);
}

void hitrace__frames_detach(void) {
  struct hitrace__thread *self = hitrace__self();
  struct hitrace__frames *frames = self->frames;
  if (frames == NULL) return;
  hitrace__pull_frame(self);
  self->frames = NULL;
  atomic_signal_fence(memory_order_seq_cst);
  frames->remove_prologue(frames->isolate, before_gc, self);
  frames->remove_epilogue(frames->isolate, after_gc, self);
  free(frames);
}

void hitrace__frames_set_root(void) {
  struct hitrace__thread *self = hitrace__self();
  if (self->frames != NULL) self->frames->root = self->shared.operand;
}

void hitrace__frames_refresh(void) {
  struct hitrace__thread *self = hitrace__self();
  if (self->frames == NULL) return;
  /* The program may have blocked a signal for good. */
  self->frames->blocked_signals = blocked_signals();
  hitrace__pull_frame(self);
}

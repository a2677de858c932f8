/* A JS stack, in the form that the file has it. */
#ifndef HITRACE_CORE_JS_STACK_H
#define HITRACE_CORE_JS_STACK_H

#include "common/watch.h"
#include "core/event/event.h"

/* With one more field, this fits an event. */
enum { HITRACE__JS_STACK_SIZE = 6000 };

/* Zero is empty. */
struct hitrace__js_stack {
  /* A hash of the function that the stack will be named after. */
  uint64_t culprit;
  /* It has a frame that is not Node's. */
  bool is_of_program;
  /* It was taken late, but still shows which callback had been running. */
  bool proves_callback;
  /* It was taken late, and its innermost frame is only the culprit's caller. */
  bool is_of_caller;
  /* Its outermost frame runs ticks and microtasks. */
  bool is_of_tick;
  /* The culprit is waiting for `require` or `import`, or there is none. */
  bool is_loading;
  uint32_t size;
  char fields[HITRACE__JS_STACK_SIZE];
};

/* Where a thread's stacks come from. */
struct hitrace__js_thread {
  void *env, *isolate;
  /* Frames of scripts under this folder are hitrace's own, and are left out. */
  struct hitrace__text own_folder;
};

/* Only on that thread, where V8 may allocate. `is_late` drops the innermost
 * frame, which may be of a function that has not begun. */
void hitrace__js_stack_take(const struct hitrace__js_thread *thread,
                            bool is_late, struct hitrace__js_stack *stack);

/* Appends a FRAME field if it fits, and returns whether it did. */
bool hitrace__js_stack_add(struct hitrace__js_stack *stack,
                           struct hitrace__text function,
                           struct hitrace__frame_place place,
                           struct hitrace__text script);

/* Records an event that has at most one field, with the frames after that.
 * `stack` can be NULL. */
void hitrace__record_with_stack(struct hitrace__event event,
                                const struct hitrace__js_stack *stack);

#endif

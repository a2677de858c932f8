/* Reads the context that V8 carries, straight from its memory. That needs no
 * call into V8, so it is safe wherever the thread is, except while the garbage
 * collector moves objects.
 *
 * V8 keeps one value across each await, in a word of the isolate. Node puts a
 * Map there, its "frame", and js/context/mechanisms/frames.js keeps a Context
 * in that Map. No version's layout is taken on trust: hitrace__v8_learn()
 * checks it. */
#ifndef HITRACE_CORE_V8_HEAP_H
#define HITRACE_CORE_V8_HEAP_H

#include <hitrace/hitrace.h>

struct hitrace__v8_layout {
  const volatile uintptr_t *frame;
  /* The stack frame through which JS last called out to C++, or 0. */
  const volatile uintptr_t *exit_frame;
  uintptr_t addon_call_marker;
  uintptr_t undefined;
  uint16_t map_type;
};

struct hitrace__carried {
  hitrace_context context;
  int32_t turn;
};

/* Call from a function that JS called. `frame` is the current frame, and holds
 * only `context`, whose words are `expected`. Both are tagged pointers. */
bool hitrace__v8_learn(struct hitrace__v8_layout *layout, const void *isolate,
                       uintptr_t frame, uintptr_t context,
                       const hitrace_context *expected);

/* False if `frame` has no context. A chain that has ended gives no chain. */
bool hitrace__v8_read(const struct hitrace__v8_layout *layout, uintptr_t frame,
                      struct hitrace__carried *out);

/* Whether the innermost JS has called an addon's function, as opposed to being
 * interrupted, or inside V8's runtime or a fast call. */
bool hitrace__v8_is_in_addon_call(const struct hitrace__v8_layout *layout);

#endif

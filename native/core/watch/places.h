/* The places in scripts that recorded stacks name, on their way through source
 * maps. Node has the maps, and no JS may run where a stack is taken, so JS is
 * asked afterwards. */
#ifndef HITRACE_CORE_PLACES_H
#define HITRACE_CORE_PLACES_H

#include "core/watch/js_stack.h"

struct hitrace__script_place {
  struct hitrace__text script;
  struct hitrace__frame_place at;
};

/* Only one thread touches it. */
struct hitrace__places {
  /* FRAME fields that name their script in full. */
  char *waiting;
  uint32_t waiting_size, taken_size;
  /* Hashes of those that were asked about lately. They are forgotten now and
   * then, as a ring forgets the answers. */
  uint32_t asked[1024];
  uint64_t forget_at_ns;
};

void hitrace__places_note(struct hitrace__places *places,
                          const struct hitrace__js_stack *stack);

/* Takes one that is waiting. Its script is good until the next call. */
bool hitrace__places_next(struct hitrace__places *places,
                          struct hitrace__script_place *place);

void hitrace__places_record(struct hitrace__script_place generated,
                            struct hitrace__script_place original);

void hitrace__places_free(struct hitrace__places *places);

#endif

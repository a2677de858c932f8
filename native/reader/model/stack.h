/* Call stacks, each kept once. */
#ifndef HITRACE_READER_STACK_H
#define HITRACE_READER_STACK_H

#include "common/watch.h"
#include "reader/base/name_table.h"
#include "reader/model/event.h"

/* A source map can change a place until the read is over. */
struct hitrace__place {
  struct hitrace__text file; /* a path, or a name such as "node:fs" */
  uint32_t line;             /* 0 if not known */
};

struct hitrace__frame {
  /* Never empty: "(anonymous)", or the address of a native frame. */
  struct hitrace__text function;
  const struct hitrace__place *place;
};

struct hitrace__stack {
  uint32_t number;                /* counts from 0 */
  uint32_t count;                 /* at least 1 */
  struct hitrace__frame frames[]; /* the innermost first */
};

/* Past this many bytes, further stacks are not kept. */
enum { HITRACE__MAX_STACK_BYTES = 64 << 20 };

/* Owns stacks and their texts, which stay in place until it is freed. */
struct hitrace__stacks {
  struct hitrace__name_table texts;
  struct hitrace__map places, known;
  struct hitrace__array blocks;
  size_t bytes;
  uint32_t count;
  bool failed; /* out of memory */
};

void hitrace__stacks_init(struct hitrace__stacks *stacks);
void hitrace__stacks_free(struct hitrace__stacks *stacks);

bool hitrace__stacks_are_full(const struct hitrace__stacks *stacks);

/* Give it every event: some say where a source map puts earlier frames. */
void hitrace__stacks_take(struct hitrace__stacks *stacks,
                          const struct hitrace__event *event);

/* The stack in an event's fields, or NULL if they have none. */
const struct hitrace__stack *hitrace__stack_of(
    struct hitrace__stacks *stacks, const struct hitrace__event *event);

/* A copy that lasts as long as the stacks. */
struct hitrace__text hitrace__stacks_keep(struct hitrace__stacks *stacks,
                                          struct hitrace__text text);

/* Copies up to HITRACE__MAX_FRAMES. NULL for none, or if there is no room. */
const struct hitrace__stack *hitrace__stack_make(
    struct hitrace__stacks *stacks, const struct hitrace__process *process,
    const struct hitrace__js_frame *frames, size_t count);

/* A place with no line is a binary, which can be the system's or Node's. */
enum hitrace__origin hitrace__place_origin(const struct hitrace__place *place);

/* The frame that a stack is named after: the innermost that is the app's own,
 * else the innermost of a library, else the innermost. NULL for NULL. */
const struct hitrace__frame *hitrace__culprit(
    const struct hitrace__stack *stack);

/* Writes "priceBasket (basket.js:41)". That is recorded text: escape it. */
void hitrace__put_frame(struct hitrace__output *out,
                        const struct hitrace__frame *frame);

/* Writes the member "stack", which is an empty array for NULL. */
void hitrace__json_stack(struct hitrace__output *out,
                         const struct hitrace__stack *stack);

#endif

/* The stacks on a page, and how often each chain was sampled in each. Stacks
 * share their outer frames, so they make one tree. */
#ifndef HITRACE_READER_VIEW_SAMPLES_H
#define HITRACE_READER_VIEW_SAMPLES_H

#include "reader/model/stack.h"
#include "reader/view/columns.h"

struct hitrace__page_sample {
  const struct hitrace__stack *recorded;
  uint64_t chain_id;
  int32_t stack, count;
  int32_t chain; /* its index, or -1: see hitrace__page_chains_join */
};

struct hitrace__page_samples {
  struct hitrace__sheet *sheet;
  struct hitrace__array list, frames;
  struct hitrace__map sample_numbers, frame_numbers, stack_numbers;
};

void hitrace__page_samples_init(struct hitrace__page_samples *samples,
                                struct hitrace__sheet *sheet);
void hitrace__page_samples_free(struct hitrace__page_samples *samples);

void hitrace__page_samples_add(struct hitrace__page_samples *samples,
                               const struct hitrace__stack *stack,
                               uint64_t chain_id);

/* What the page knows a stack by, or 0 for NULL. Call it after the last event,
 * when the source maps have all been read. */
int32_t hitrace__page_stack(struct hitrace__page_samples *samples,
                            const struct hitrace__stack *stack);

/* Writes the samples, and every stack so far. */
void hitrace__put_samples(struct hitrace__page_samples *samples);

#endif

#ifndef HITRACE_READER_WATERFALL_H
#define HITRACE_READER_WATERFALL_H

#include "reader/report/text/thread_keys.h"

/* Whether the chain was ready then, and something else had the thread. */
static inline bool hitrace__is_held_up(const struct hitrace__step *step) {
  return step->kind == HITRACE__CAUSE_BLOCKED ||
         step->kind == HITRACE__CAUSE_GC;
}

/* Draws a chain's tree with a bar for each slice. With `whole`, it shows every
 * attribute and all of a stack. */
void hitrace__draw_waterfall(const struct hitrace__thread_keys *places,
                             const struct hitrace__chain *chain, bool whole);

#endif

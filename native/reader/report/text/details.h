/* Phrases for what a slice, a cause or a stack holds. They are printable, and
 * "" where there is nothing to say. */
#ifndef HITRACE_READER_DETAILS_H
#define HITRACE_READER_DETAILS_H

#include "reader/analysis/causes/cause.h"
#include "reader/analysis/summary.h"
#include "reader/model/stack.h"
#include "reader/report/layout/terminal.h"

/* Both parts with `between` them, or the one that is not empty. */
const char *hitrace__joined(struct hitrace__terminal *terminal,
                            const char *first, const char *between,
                            const char *second);

const char *hitrace__shown_label(struct hitrace__terminal *terminal,
                                 const struct hitrace__label *label);
const char *hitrace__slice_title(struct hitrace__terminal *terminal,
                                 const struct hitrace__slice *slice);
const char *hitrace__chain_title(struct hitrace__terminal *terminal,
                                 const struct hitrace__summary *summary);
/* "failed", "running" and so on, for a chain that did not simply end. */
const char *hitrace__chain_state(const struct hitrace__summary *summary);

/* "tenant=acme, order=7". Unless it is to be `whole`, it leaves out those that
 * every request or query has. */
const char *hitrace__shown_attributes(struct hitrace__terminal *terminal,
                                      struct hitrace__text attributes,
                                      bool whole);
/* "image.c:41". */
const char *hitrace__source_place(struct hitrace__terminal *terminal,
                                  const struct hitrace__slice *slice);
/* Its arguments, attributes and place in the source. It can be NULL. */
const char *hitrace__slice_details(struct hitrace__terminal *terminal,
                                   const struct hitrace__slice *slice,
                                   bool whole);

/* Takes the next line off a failed slice's stack, without its indent. Returns
 * NULL after the last. */
const char *hitrace__next_stack_line(struct hitrace__terminal *terminal,
                                     struct hitrace__text *stack);

/* With its count, as in "select cart_items, 12 times". */
const char *hitrace__shown_cause(struct hitrace__terminal *terminal,
                                 const struct hitrace__cause *cause);

/* A line "at priceBasket (basket.js:41)" for each frame up to `limit`. It goes
 * on until it has shown the culprit. `stack` can be NULL. */
void hitrace__draw_stack(struct hitrace__terminal *terminal,
                         const struct hitrace__stack *stack, int indent,
                         size_t limit);

#endif

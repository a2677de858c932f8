/* The summaries, causes and trees of the chains on a page, as
 * js/tools/view/page/data/chains.js reads them. */
#ifndef HITRACE_READER_VIEW_CHAINS_H
#define HITRACE_READER_VIEW_CHAINS_H

#include "reader/analysis/chains.h"
#include "reader/view/rows.h"
#include "reader/view/samples.h"

struct hitrace__page_chains {
  struct hitrace__sheet *sheet;
  struct hitrace__array list, causes, nodes, steps;
  struct hitrace__map numbers;
};

void hitrace__page_chains_init(struct hitrace__page_chains *chains,
                               struct hitrace__sheet *sheet);
void hitrace__page_chains_free(struct hitrace__page_chains *chains);

/* The `user` of each row of its tree is 1 more than the arrival of the page's
 * row, or 0 if that was left out. */
void hitrace__page_chains_add(struct hitrace__page_chains *chains,
                              const struct hitrace__chain *given,
                              uint32_t route);

/* Once the rows are sorted: turns the ids by which chains, rows and samples
 * know each other into indices. */
void hitrace__page_chains_join(struct hitrace__page_chains *chains,
                               struct hitrace__page_rows *rows,
                               struct hitrace__page_samples *samples);

void hitrace__put_page_chains(const struct hitrace__page_chains *chains);

/* Its words without the chain that caused it, which the page makes a link. */
void hitrace__put_cause_alone(struct hitrace__output *out,
                              const struct hitrace__cause *cause);

#endif

/* The threads that a chain ran on. Each process gets a letter, and each thread
 * but its main one a number, as in B and B1. */
#ifndef HITRACE_READER_PLACES_H
#define HITRACE_READER_PLACES_H

#include "reader/analysis/chains.h"
#include "reader/base/map.h"
#include "reader/report/layout/terminal.h"

struct hitrace__places {
  struct hitrace__terminal *terminal;
  struct hitrace__array threads;
  struct hitrace__map keys, processes;
  bool has_several_hosts;
};

void hitrace__find_places(struct hitrace__places *places,
                          struct hitrace__terminal *terminal,
                          const struct hitrace__chain *chain);
void hitrace__places_free(struct hitrace__places *places);

/* The thread on which a row began. */
const struct hitrace__thread *hitrace__row_thread(
    const struct hitrace__row *row);
const char *hitrace__place_key(const struct hitrace__places *places,
                               const struct hitrace__thread *thread);

/* The table that says what each key stands for. */
void hitrace__draw_places(const struct hitrace__places *places);

#endif

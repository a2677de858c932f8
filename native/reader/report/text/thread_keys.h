/* The threads that a chain ran on. Each process gets a letter, and each thread
 * but its main one a number, as in B and B1. */
#ifndef HITRACE_READER_THREAD_KEYS_H
#define HITRACE_READER_THREAD_KEYS_H

#include "reader/analysis/chains.h"
#include "reader/base/map.h"
#include "reader/report/layout/terminal.h"

struct hitrace__thread_keys {
  struct hitrace__terminal *terminal;
  struct hitrace__array threads;
  struct hitrace__map keys, processes;
  bool has_several_hosts;
};

void hitrace__find_thread_keys(struct hitrace__thread_keys *places,
                               struct hitrace__terminal *terminal,
                               const struct hitrace__chain *chain);
void hitrace__thread_keys_free(struct hitrace__thread_keys *places);

/* The thread on which a row began. */
const struct hitrace__thread *hitrace__row_thread(
    const struct hitrace__row *row);
const char *hitrace__thread_key(const struct hitrace__thread_keys *places,
                                const struct hitrace__thread *thread);

/* The table that says what each key stands for. */
void hitrace__draw_thread_keys(const struct hitrace__thread_keys *places);

#endif

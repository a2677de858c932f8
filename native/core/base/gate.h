/* The one word that a marker reads while nothing is being recorded. */
#ifndef HITRACE_CORE_GATE_H
#define HITRACE_CORE_GATE_H

#include <stdatomic.h>
#include <stdint.h>

/* 0 while markers have nothing to do. Otherwise a token, which changes whenever
 * threads must ask the recorder again where to write. */
extern
    __attribute__((visibility("hidden"))) _Atomic uint32_t hitrace__gate_word;

/* Relaxed, because a thread takes the recorder's lock at each new token. */
static inline uint32_t hitrace__gate(void) {
  return atomic_load_explicit(&hitrace__gate_word, memory_order_relaxed);
}

/* These need the recorder's lock. Opening an open gate changes its token. */
void hitrace__gate_open(void);
void hitrace__gate_close(void);

#endif

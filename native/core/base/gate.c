#include "core/base/gate.h"

#include "core/os/os.h"

_Atomic uint32_t hitrace__gate_word = 1;

void hitrace__gate_open(void) {
  static uint32_t token = 1;
  if (++token == 0) token = 1;
  atomic_store(&hitrace__gate_word, token);
  /* The watcher sleeps on it while nothing is being recorded. */
  hitrace__os_wake((const void *)&hitrace__gate_word);
}

void hitrace__gate_close(void) { atomic_store(&hitrace__gate_word, 0); }

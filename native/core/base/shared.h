/* The part of a thread's state that JS sees too, through the typed arrays of
 * js/core/shared.js. Only that thread touches it, so nothing here is atomic. */
#ifndef HITRACE_CORE_SHARED_H
#define HITRACE_CORE_SHARED_H

#include <hitrace/hitrace.h>

enum hitrace__shared_state {
  /* `current` is the parent of a span that is made when first looked at. */
  HITRACE__SPAN_DUE = 1,
  /* `current` may differ from the latest CONTEXT record. */
  HITRACE__UNRECORDED = 2,
  /* C has changed `current` since JS last read it. */
  HITRACE__CHANGED = 4,
  /* `ended` is not empty. */
  HITRACE__ENDED = 8,
  /* C began the current chain, and JS has not seen it. */
  HITRACE__UNSEEN = 16,
};

enum { HITRACE__MAX_ENDED = 4 };

struct hitrace__shared {
  hitrace_context current;
  uint32_t state;
  /* Chains without INCLUDE_ASYNC that were ended since JS last looked. */
  uint32_t ended_count;
  uint64_t ended[HITRACE__MAX_ENDED];

  /* The arguments and results of a request; see request.h. */
  uint32_t request;
  uint32_t name;
  double number;
  hitrace_context operand;

  /* Where V8 carries contexts: a number for the running callback. */
  int32_t turn;
  /* Whether a request that is not over registered the running callback. */
  int32_t request_lasts;
  /* JS has made this call, and takes up any change of `current` after it. */
  int32_t is_js_calling;
};

#endif

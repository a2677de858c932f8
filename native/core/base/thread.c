#include "core/base/thread.h"

#include <stddef.h>

_Static_assert(offsetof(struct hitrace__shared, state) == 32,
               "js/core/shared.js");
_Static_assert(offsetof(struct hitrace__shared, ended) == 40,
               "js/core/shared.js");
_Static_assert(offsetof(struct hitrace__shared, request) == 72,
               "js/core/shared.js");
_Static_assert(offsetof(struct hitrace__shared, number) == 80,
               "js/core/shared.js");
_Static_assert(offsetof(struct hitrace__shared, operand) == 88,
               "js/core/shared.js");

_Static_assert(offsetof(struct hitrace__shared, turn) == 120,
               "js/core/shared.js");

_Thread_local struct hitrace__thread hitrace__this_thread;

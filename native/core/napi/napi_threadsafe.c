/* Thread-safe functions: a call from inside a chain travels in an envelope that
 * holds the caller's id. Any other call runs under the id of the function's
 * creator while that request lasts, and outside a chain from then on. */
#include <stdatomic.h>
#include <stdlib.h>

#include "core/base/address_table.h"
#include "core/base/warn.h"
#include "core/event/current.h"
#include "core/napi/imports.h"
#include "core/napi/napi_wrappers.h"
#include "core/trace/handover.h"

struct function {
  struct hitrace__address_entry entry; /* by Node's handle */
  hitrace__napi_finalize *finalize;
  void *finalize_data;
};

struct envelope {
  struct hitrace__address_entry entry; /* by its own address */
  hitrace_handover handover;
  void *data;
};

static struct hitrace__address_table functions = HITRACE__ADDRESS_TABLE_INIT;
static struct hitrace__address_table envelopes = HITRACE__ADDRESS_TABLE_INIT;

/* The context and the data are the addon's, so neither can say which callback
 * to call. Each distinct callback gets a relay function of its own instead. */
enum { RELAY_COUNT = 512 };
static _Atomic(hitrace__napi_call_js *) callbacks[RELAY_COUNT];
/* Not so for code that was made at run time, whose end we cannot see. */
static bool was_in_a_library[RELAY_COUNT];

/* Also gets the calls that are left at teardown, with a NULL `env`. */
__attribute__((noinline)) static void relay(void *env, void *function,
                                            void *context, void *data,
                                            unsigned index) {
  hitrace_handover handover = {0};
  struct envelope *envelope = hitrace__address_remove(&envelopes, data);
  if (envelope != NULL) {
    handover = envelope->handover;
    data = envelope->data;
    free(envelope);
  }
  struct hitrace__thread *self = hitrace__self();
  if (envelope == NULL && env != NULL && self->shared.request_lasts) {
    /* JS has made the creator's id current, and puts the former one back. */
    atomic_load(callbacks + index)(env, function, context, data);
    return;
  }
  const struct hitrace__scope scope = hitrace__handover_enter(self, &handover);
  atomic_load(callbacks + index)(env, function, context, data);
  hitrace__scope_leave(self, &scope);
}

/* Applies X to the octal numbers 0000 to 0777. */
#define TIMES_8(X, n) \
  X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define TIMES_64(X, n) \
  TIMES_8(X, n##0)     \
  TIMES_8(X, n##1)     \
  TIMES_8(X, n##2)     \
  TIMES_8(X, n##3)     \
  TIMES_8(X, n##4) TIMES_8(X, n##5) TIMES_8(X, n##6) TIMES_8(X, n##7)
#define EACH_RELAY(X) \
  TIMES_64(X, 00)     \
  TIMES_64(X, 01)     \
  TIMES_64(X, 02)     \
  TIMES_64(X, 03)     \
  TIMES_64(X, 04) TIMES_64(X, 05) TIMES_64(X, 06) TIMES_64(X, 07)

#define DEFINE_RELAY(index)                                           \
  static void relay_##index(void *env, void *function, void *context, \
                            void *data) {                             \
    relay(env, function, context, data, index);                       \
  }
EACH_RELAY(DEFINE_RELAY)

#define LIST_RELAY(index) relay_##index,
static hitrace__napi_call_js *const relays[RELAY_COUNT] = {
    EACH_RELAY(LIST_RELAY)};

static bool is_in_a_library(hitrace__napi_call_js *callback) {
  struct hitrace__object object;
  return hitrace__object_at((const void *)(uintptr_t)callback, &object);
}

/* Node unloads an addon with the last worker that used it, and may load it at
 * another address for the next. So its old relays are there to take. */
static size_t spare_relay(void) {
  for (size_t index = 0; index < RELAY_COUNT; index++) {
    if (was_in_a_library[index] && !is_in_a_library(callbacks[index])) {
      return index;
    }
  }
  return RELAY_COUNT;
}

/* NULL while all are taken. */
static hitrace__napi_call_js *relay_to(hitrace__napi_call_js *callback) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
  size_t index = 0;
  while (index < RELAY_COUNT && callbacks[index] != NULL &&
         callbacks[index] != callback) {
    index++;
  }
  if (index == RELAY_COUNT) index = spare_relay();
  if (index < RELAY_COUNT && callbacks[index] != callback) {
    was_in_a_library[index] = is_in_a_library(callback);
    callbacks[index] = callback;
  }
  pthread_mutex_unlock(&mutex);
  return index < RELAY_COUNT ? relays[index] : NULL;
}

static void warn_of_limit(void) {
  static atomic_flag has_warned = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&has_warned)) return;
  hitrace__warn(
      "thread-safe functions have over %d distinct C callbacks, so the calls "
      "of the rest will have no id",
      RELAY_COUNT);
}

/* What Node does for a function that has no callback. */
static void call_without_arguments(void *env, void *function, void *context,
                                   void *data) {
  (void)context, (void)data;
  void *receiver = NULL;
  if (env != NULL && function != NULL &&
      hitrace__napi.get_undefined(env, &receiver) == HITRACE__NAPI_OK) {
    hitrace__napi.call_function(env, receiver, function, 0, NULL, NULL);
  }
}

static void finalize_function(void *env, void *state, void *hint) {
  const struct function function = *(struct function *)state;
  hitrace__address_remove(&functions, function.entry.address);
  free(state);
  if (function.finalize != NULL) {
    function.finalize(env, function.finalize_data, hint);
  }
}

int hitrace__create_threadsafe_function(
    void *env, void *function, void *resource, void *name, size_t queue_limit,
    size_t thread_count, void *finalize_data, hitrace__napi_finalize *finalize,
    void *context, hitrace__napi_call_js *call_js, void **result) {
  hitrace__napi_call_js *callback =
      call_js == NULL && function != NULL ? call_without_arguments : call_js;
  hitrace__napi_call_js *relayed = callback != NULL ? relay_to(callback) : NULL;
  struct function *state = relayed != NULL ? malloc(sizeof *state) : NULL;
  if (state == NULL) {
    if (callback != NULL && relayed == NULL) warn_of_limit();
    /* Made outside any chain, or every call would run under the creator's. */
    struct hitrace__thread *self = hitrace__self();
    const struct hitrace__scope scope = hitrace__scope_enter(self, NULL);
    const int status = hitrace__napi.create_threadsafe_function(
        env, function, resource, name, queue_limit, thread_count, finalize_data,
        finalize, context, call_js, result);
    hitrace__scope_leave(self, &scope);
    return status;
  }
  *state =
      (struct function){.finalize = finalize, .finalize_data = finalize_data};
  const int status = hitrace__napi.create_threadsafe_function(
      env, function, resource, name, queue_limit, thread_count, state,
      finalize_function, context, relayed, result);
  if (status != HITRACE__NAPI_OK) {
    free(state);
    return status;
  }
  state->entry.address = *result;
  hitrace__address_add(&functions, &state->entry);
  return status;
}

int hitrace__call_threadsafe_function(void *handle, void *data, int mode) {
  struct hitrace__thread *self = hitrace__self();
  const bool needs_envelope = hitrace__pull(self)->id.valid &&
                              hitrace__address_find(&functions, handle) != NULL;
  struct envelope *envelope = needs_envelope ? malloc(sizeof *envelope) : NULL;
  if (envelope == NULL) {
    return hitrace__napi.call_threadsafe_function(handle, data, mode);
  }
  envelope->entry.address = envelope;
  envelope->handover = hitrace__handover_of(self, hitrace__current(self));
  envelope->data = data;
  hitrace__address_add(&envelopes, &envelope->entry);
  const int status =
      hitrace__napi.call_threadsafe_function(handle, envelope, mode);
  if (status != HITRACE__NAPI_OK) {
    free(hitrace__address_remove(&envelopes, envelope));
  }
  return status;
}

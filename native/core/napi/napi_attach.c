/* Points an addon's Node-API imports at our wrappers. */
#include <dlfcn.h>
#include <errno.h>
#include <hitrace/trace.h>
#include <pthread.h>
#include <stdatomic.h>

#include "core/base/warn.h"
#include "core/napi/addon_names.h"
#include "core/napi/napi_binding.h"
#include "core/napi/napi_wrappers.h"

struct hitrace__napi hitrace__napi;

/* The rest are redirected only in an addon that imports one of the first. */
enum { ASYNC_COUNT = 6, WRAPPED_COUNT = 9 };
static struct hitrace__redirect wrapped[WRAPPED_COUNT];
static atomic_bool has_found_node;

#define FIND(name)                                   \
  ((node.name = __extension__(__typeof__(node.name)) \
        dlsym(RTLD_DEFAULT, "napi_" #name)) != NULL)
#define WRAP(name) \
  { "napi_" #name, (uintptr_t)node.name, (uintptr_t)hitrace__##name }

/* Holds no lock across dlsym(): an addon's constructor can be on its way here
 * with the loader's. */
static bool find_node(void) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  if (atomic_load(&has_found_node)) return true;
  struct hitrace__napi node;
  if (!(FIND(create_async_work) && FIND(queue_async_work) &&
        FIND(cancel_async_work) && FIND(delete_async_work) &&
        FIND(create_threadsafe_function) && FIND(call_threadsafe_function) &&
        FIND(get_value_string_utf8) && FIND(get_undefined) &&
        FIND(call_function) && FIND(make_callback) && FIND(get_cb_info))) {
    dlerror();
    return false;
  }
  const struct hitrace__redirect redirects[WRAPPED_COUNT] = {
      WRAP(create_async_work),
      WRAP(queue_async_work),
      WRAP(cancel_async_work),
      WRAP(delete_async_work),
      WRAP(create_threadsafe_function),
      WRAP(call_threadsafe_function),
      WRAP(get_cb_info),
      WRAP(call_function),
      WRAP(make_callback)};
  pthread_mutex_lock(&mutex);
  if (!atomic_load(&has_found_node)) {
    hitrace__napi = node;
    memcpy(wrapped, redirects, sizeof wrapped);
    atomic_store(&has_found_node, true);
  }
  pthread_mutex_unlock(&mutex);
  return true;
}

/* dlsym() finds RTLD_DEFAULT and RTLD_NEXT from its return address, so that has
 * to stay the addon's, in a debug build too. */
#if __has_attribute(musttail)
#define ENDS_IN_TAIL_CALL
#define TAIL_CALL __attribute__((musttail))
#elif __has_attribute(optimize)
#define ENDS_IN_TAIL_CALL \
  __attribute__((optimize("O2", "optimize-sibling-calls")))
#define TAIL_CALL
#else
#define ENDS_IN_TAIL_CALL
#define TAIL_CALL
#endif

ENDS_IN_TAIL_CALL static void *look_up(void *handle, const char *name) {
  for (size_t index = 0; index < WRAPPED_COUNT; index++) {
    const struct hitrace__redirect *redirect = &wrapped[index];
    if (strcmp(name, redirect->name) == 0 &&
        (uintptr_t)dlsym(handle, name) == redirect->original) {
      return (void *)redirect->replacement;
    }
  }
  TAIL_CALL return dlsym(handle, name);
}

static void warn_untraced(const char *path, int error) {
  static atomic_flag has_warned = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&has_warned)) return;
  hitrace__warn("ids will not follow the async work of %s: %s", path,
                error == EBUSY ? "something else has redirected its imports"
                               : strerror(error));
}

static void attach(const void *address, bool is_addon, const char *loader) {
  struct hitrace__object object;
  if (!find_node() || !hitrace__object_at(address, &object)) return;
  int result = hitrace__redirect_imports(&object, wrapped, ASYNC_COUNT);
  if (result > 0) {
    hitrace__redirect_imports(&object, wrapped + ASYNC_COUNT,
                              WRAPPED_COUNT - ASYNC_COUNT);
  }
  if (result == 0 && is_addon) {
    const struct hitrace__redirect redirect = {"dlsym", (uintptr_t)dlsym,
                                               (uintptr_t)look_up};
    result = hitrace__redirect_imports(&object, &redirect, 1);
  }
  if (result > 0) hitrace__addon_name_note(&object, loader);
  if (result < 0) warn_untraced(object.path, -result);
}

/* Declared by <hitrace/napi.h>, whose constructor the core must not have. */
HITRACE_API void hitrace__napi_attach(const void *address) {
  const int saved_errno = errno;
  attach(address, true, "");
  errno = saved_errno;
}

static void check_core(const void *function) {
  static atomic_flag has_warned = ATOMIC_FLAG_INIT;
  struct hitrace__object ours;
  struct hitrace__object theirs;
  if (hitrace__object_at(wrapped, &ours) &&
      hitrace__object_at(function, &theirs) && theirs.start != ours.start &&
      !atomic_flag_test_and_set(&has_warned)) {
    hitrace__warn(
        "%s has a core of its own, which shares no ids with %s; link "
        "it with the shared library",
        theirs.path, ours.path);
  }
}

const struct hitrace__napi_binding hitrace__napi_table = {
    .attach = attach, .check_core = check_core};

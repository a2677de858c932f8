/* The binding named "napi": tracing addons that were built without us. */
#ifndef HITRACE_CORE_NAPI_BINDING_H
#define HITRACE_CORE_NAPI_BINDING_H

#include <stdbool.h>

struct hitrace__napi_binding {
  /* As hitrace__napi_attach(), for any object that the caller keeps loaded.
   * Only one that `is_addon` is taken to look Node-API up with dlsym().
   * `loader` is the path of the addon that is being loaded, or empty. */
  void (*attach)(const void *address, bool is_addon, const char *loader);
  /* Warns, once, if this function is another core's, as in an addon that was
   * linked with libhitrace.a. */
  void (*check_core)(const void *function);
};
extern const struct hitrace__napi_binding hitrace__napi_table;

#endif

/* Makes the id follow a Node-API addon's async work and the calls of its
 * thread-safe functions.
 *
 * Include it in any one source file of the addon, before or after <node_api.h>
 * or <napi.h>, and link libhitrace. It then covers the whole addon.
 */
#ifndef HITRACE_NAPI_H
#define HITRACE_NAPI_H

#include <hitrace/hitrace.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The rest is how the header works, and not for you to call.
 *
 * Macros would miss the inline code of a <napi.h> that came first, and other
 * source files. So as the addon loads, libhitrace points its Node-API imports
 * at wrappers. `address` is anywhere inside the addon. */
HITRACE_API void hitrace__napi_attach(const void *address);
#ifdef HITRACE_OPTIONAL
HITRACE__FORWARD_VOID(hitrace__napi_attach, (const void *address), (address))
#endif

/* Weak, so that all the addon's source files share one. */
extern __attribute__((visibility("hidden"))) bool hitrace__napi_is_attached;
/* NOLINTNEXTLINE(misc-definitions-in-headers) */
__attribute__((weak)) bool hitrace__napi_is_attached = false;

__attribute__((constructor)) static void hitrace__napi_on_load(void) {
  if (!hitrace__napi_is_attached)
    hitrace__napi_attach(&hitrace__napi_is_attached);
  hitrace__napi_is_attached = true;
}

#ifdef __cplusplus
}
#endif

#endif

/* With -DHITRACE_OPTIONAL, each function of our headers is defined in this
 * folder. It calls the core's if the process has loaded the core by the time
 * that this library first needs it, and else does as little as it can. */
#ifndef HITRACE_OPTIONAL_FORWARD_H
#define HITRACE_OPTIONAL_FORWARD_H

#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>
#include <string.h>

/* Weak, as they are in a library of their own before glibc 2.34. */
static void *hitrace__dlopen(const char *, int)
    __attribute__((weakref("dlopen")));
static void *hitrace__dlsym(void *, const char *)
    __attribute__((weakref("dlsym")));
static char *hitrace__dlerror(void) __attribute__((weakref("dlerror")));

/* The core's handle, NULL until it has been looked for, or its own address if
 * there is none. All of a library's source files share it. */
extern __attribute__((visibility("hidden"))) void *hitrace__core;
/* NOLINTNEXTLINE(misc-definitions-in-headers) */
__attribute__((weak)) void *hitrace__core;

__attribute__((noinline, unused)) static void *hitrace__look_up(
    const char *name) {
  void *const absent = &hitrace__core;
  if (!hitrace__dlopen) return absent;
  const int saved_errno = errno;
  void *core = __atomic_load_n(&hitrace__core, __ATOMIC_ACQUIRE);
  if (!core) {
    /* Node loads it out of the reach of ordinary weak symbols. */
    core = hitrace__dlopen("libhitrace.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!core) core = absent;
    __atomic_store_n(&hitrace__core, core, __ATOMIC_RELEASE);
  }
  void *const function = core != absent ? hitrace__dlsym(core, name) : absent;
  hitrace__dlerror();
  errno = saved_errno;
  return function ? function : absent;
}

/* Stores the function, or a null pointer, at `out`. `cache` starts as NULL. */
static inline void hitrace__find(void *out, void **cache, const char *name) {
  void *function = __atomic_load_n(cache, __ATOMIC_ACQUIRE);
  if (!function) {
    function = hitrace__look_up(name);
    __atomic_store_n(cache, function, __ATOMIC_RELEASE);
  }
  if (function == &hitrace__core) function = NULL;
  memcpy(out, &function, sizeof function);
}

/* Declares `real`. */
#define HITRACE__FIND(name)    \
  static void *hitrace__cache; \
  __typeof__(name) *real;      \
  hitrace__find(&real, &hitrace__cache, #name)

#define HITRACE__FORWARD(type, name, parameters, arguments, absent) \
  static inline type name parameters {                              \
    HITRACE__FIND(name);                                            \
    return real ? real arguments : (absent);                        \
  }

#define HITRACE__FORWARD_VOID(name, parameters, arguments) \
  static inline void name parameters {                     \
    HITRACE__FIND(name);                                   \
    if (real) real arguments;                              \
  }

/* For a structure, which is all zero without the core. */
#define HITRACE__FORWARD_VALUE(type, name, parameters, arguments) \
  static inline type name parameters {                            \
    HITRACE__FIND(name);                                          \
    if (real) return real arguments;                              \
    type none;                                                    \
    memset(&none, 0, sizeof none);                                \
    return none;                                                  \
  }

/* Declares `text`, from `format` and the arguments after it. */
#define HITRACE__FORMAT(text, format)                                  \
  char text[1024 + 4] = "";                                            \
  const int saved_errno = errno;                                       \
  __builtin_va_list arguments;                                         \
  __builtin_va_start(arguments, format);                               \
  if ((format) &&                                                      \
      __builtin_vsnprintf(text, sizeof text, format, arguments) < 0) { \
    text[0] = '\0';                                                    \
  }                                                                    \
  __builtin_va_end(arguments);                                         \
  errno = saved_errno

#endif

/* Slices that end with their block, however it is left, and that record their
 * file and line. For C and C++, with GCC or Clang.
 *
 * Each macro is a declaration, and a goto or switch that jumps past one in its
 * block does not compile. A slice must end on the thread that began it, so do
 * not hold one across a switch of fibers, a coroutine's suspension or a
 * longjmp(). With -DHITRACE_DISABLE the macros compile to nothing.
 */
#ifndef HITRACE_MACROS_H
#define HITRACE_MACROS_H

#include <hitrace/trace.h>

#ifndef HITRACE_DISABLE

/* A string literal is quickest, as it is copied once and not each time. */
#define HITRACE_SCOPE(name) \
  HITRACE__SCOPE(           \
      hitrace__site_begin(HITRACE__SITE, name, HITRACE__IS_LITERAL(name)))

/* Takes printf's arguments, and evaluates them only while recording. */
#define HITRACE_SCOPEF(...) \
  HITRACE__SCOPE(hitrace__site_beginf(HITRACE__SITE, __VA_ARGS__))

/* Named after the function that it is in. */
#define HITRACE_FUNCTION() \
  HITRACE__SCOPE(hitrace__site_begin(HITRACE__SITE, __func__, true))

#else

/* The compiler still checks the arguments, and counts them as used. */
#define HITRACE_SCOPE(name) HITRACE__CHECK(name)
#define HITRACE_SCOPEF(...) HITRACE__CHECK(hitrace__check_format(__VA_ARGS__))
#define HITRACE_FUNCTION() HITRACE__CHECK(0)

#define HITRACE__CHECK(value)                                     \
  __attribute__((unused)) const bool HITRACE__NAME(__COUNTER__) = \
      false && ((void)(value), true)

__attribute__((format(printf, 1, 2))) static inline int hitrace__check_format(
    const char *format, ...) {
  return format != 0;
}

#endif

/* The rest is how the macros work, and not for you to call. */

#define HITRACE__PASTE(a, b) a##b
#define HITRACE__NAME(number) HITRACE__PASTE(hitrace__scope_, number)

#ifdef __cplusplus
extern "C" {
#endif

struct hitrace__site {
  const char *file;
  uint32_t line;
  /* The core's, and 0 until it first records this site. */
  uint32_t number;
};

/* A word that is 0 while nothing is recorded. */
HITRACE_API const uint32_t *hitrace__gate_address(void);
HITRACE_API void hitrace__site_begin(struct hitrace__site *site,
                                     const char *name, bool is_literal);
HITRACE_API void hitrace__site_beginf(struct hitrace__site *site,
                                      const char *format, ...)
    __attribute__((format(printf, 2, 3)));
HITRACE_API void hitrace__site_end(void);

#ifndef HITRACE_DISABLE

/* Weak, so that all of a library's source files share them. The pointer starts
 * at a word that is not 0, and so the first scope asks for the real one. */
extern __attribute__((visibility("hidden"))) uint32_t hitrace__unknown_gate;
extern __attribute__((visibility("hidden")))
const uint32_t *hitrace__gate_pointer;
/* NOLINTBEGIN(misc-definitions-in-headers) */
__attribute__((weak)) uint32_t hitrace__unknown_gate = 1;
__attribute__((weak)) const uint32_t *hitrace__gate_pointer =
    &hitrace__unknown_gate;
/* NOLINTEND(misc-definitions-in-headers) */

static inline bool hitrace__is_gate_open(void) {
  const uint32_t *gate =
      __atomic_load_n(&hitrace__gate_pointer, __ATOMIC_RELAXED);
  if (__builtin_expect(__atomic_load_n(gate, __ATOMIC_RELAXED) == 0, 1)) {
    return false;
  }
  if (gate != &hitrace__unknown_gate) return true;
  gate = hitrace__gate_address();
  __atomic_store_n(&hitrace__gate_pointer, gate, __ATOMIC_RELAXED);
  return __atomic_load_n(gate, __ATOMIC_RELAXED) != 0;
}

static inline void hitrace__leave_block(const bool *has_begun) {
  if (*has_begun) hitrace__site_end();
}

#define HITRACE__SITE                                                    \
  __extension__({                                                        \
    static struct hitrace__site hitrace__here = {__FILE__, __LINE__, 0}; \
    &hitrace__here;                                                      \
  })
/* By its spelling: once a function is inlined, its parameter is a constant too,
 * but another at each call. */
#define HITRACE__IS_LITERAL(name)                        \
  (#name[0] == '"' && #name[sizeof(#name) - 2] == '"' && \
   __builtin_constant_p(name))

/* GCC lets C jump past a variable, and then cleans up whatever is in its place,
 * which would end the wrong slice. Nothing can jump past a type like this. */
#if defined(__cplusplus) || defined(__clang__)
#define HITRACE__FORBID_JUMPS(number)
#else
#define HITRACE__FORBID_JUMPS(number)                                         \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wvla\"")  \
      __attribute__((unused)) typedef char HITRACE__PASTE(                    \
          hitrace__put_this_scope_in_braces_, number)[hitrace__unknown_gate]; \
  _Pragma("GCC diagnostic pop")
#endif

#define HITRACE__SCOPE(begin)                                       \
  HITRACE__FORBID_JUMPS(__COUNTER__)                                \
  __attribute__((cleanup(hitrace__leave_block), unused)) const bool \
  HITRACE__NAME(__COUNTER__) = hitrace__is_gate_open() && ((begin), true)

#endif

#ifdef __cplusplus
}
#endif

#ifdef HITRACE_OPTIONAL
#include <hitrace/optional/macros.h>
#endif

#endif

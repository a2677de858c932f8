/* Boot time for the price of one counter read.
 *
 * Each thread ties the CPU's counter to the kernel's clock every few
 * milliseconds, and scales ticks in between. The file therefore holds plain
 * nanoseconds, and needs no calibration to survive a kill. */
#ifndef HITRACE_CORE_CLOCK_H
#define HITRACE_CORE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed, apart from `has_counter`. */
struct hitrace__clock {
  uint64_t anchor_ticks;
  uint64_t anchor_ns;
  /* Ticks after the anchor for which `scale` is good. */
  uint64_t window;
  /* Nanoseconds in 2^32 ticks. */
  uint64_t scale;
  uint64_t last_ns;
  /* An earlier anchor, which `scale` is measured from. */
  uint64_t origin_ticks;
  uint64_t origin_ns;
  bool has_counter;
};

static inline uint64_t hitrace__ticks(void) {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  uint64_t ticks;
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#else
  return 0;
#endif
}

/* Fails if the anchor is too old. */
static inline bool hitrace__clock_estimate(struct hitrace__clock *clock,
                                           uint64_t *ns) {
  const uint64_t elapsed = hitrace__ticks() - clock->anchor_ticks;
  if (elapsed >= clock->window) return false;
  *ns = clock->last_ns = clock->anchor_ns + (elapsed * clock->scale >> 32);
  return true;
}

/* Asks the kernel, and never returns less than before. */
uint64_t hitrace__clock_anchor(struct hitrace__clock *clock);

static inline uint64_t hitrace__clock_now(struct hitrace__clock *clock) {
  uint64_t ns = 0;
  return clock->window != 0 && hitrace__clock_estimate(clock, &ns)
             ? ns
             : hitrace__clock_anchor(clock);
}

#endif

#include "core/os/clock.h"

#include "core/os/os.h"

enum {
  /* A slower read of the kernel's clock was interrupted. */
  MAX_READ_TICKS = 1000,
  MIN_BASELINE_NS = 10 * 1000,
  /* Starting afresh follows NTP's changes of rate, and forgets a suspend. */
  MAX_BASELINE_NS = 1000 * 1000 * 1000,
  MAX_WINDOW_NS = 2 * 1000 * 1000,
};

static void calibrate(struct hitrace__clock *clock, uint64_t ticks,
                      uint64_t ns) {
  const uint64_t baseline_ns = ns - clock->origin_ns;
  if (baseline_ns > MAX_BASELINE_NS || ticks <= clock->origin_ticks) {
    clock->origin_ticks = ticks;
    clock->origin_ns = ns;
    return;
  }
  if (baseline_ns < MIN_BASELINE_NS) return;

  /* Looking ahead by a part of the baseline keeps the error below a read's. */
  const uint64_t window_ns =
      baseline_ns / 4 < MAX_WINDOW_NS ? baseline_ns / 4 : MAX_WINDOW_NS;
  clock->scale = (baseline_ns << 32) / (ticks - clock->origin_ticks);
  if (clock->scale != 0) clock->window = (window_ns << 32) / clock->scale;
}

uint64_t hitrace__clock_anchor(struct hitrace__clock *clock) {
  const uint64_t before = clock->has_counter ? hitrace__ticks() : 0;
  const uint64_t ns = hitrace__os_boot_ns();
  clock->window = 0;
  if (clock->has_counter) {
    const uint64_t took = hitrace__ticks() - before;
    clock->anchor_ticks = before + took / 2;
    if (took < MAX_READ_TICKS) calibrate(clock, clock->anchor_ticks, ns);
  }
  if (ns > clock->last_ns) clock->last_ns = ns;
  clock->anchor_ns = clock->last_ns;
  return clock->last_ns;
}

/* Ranks what changed between the routes of two recordings, and tells change
 * from noise. docs/reference/analysis.md names the method. */
#ifndef HITRACE_READER_DIFF_H
#define HITRACE_READER_DIFF_H

#include "reader/analysis/questions/routes.h"

/* In the order of the list. */
enum hitrace__verdict {
  HITRACE__VERDICT_SLOWER,      /* its median grew */
  HITRACE__VERDICT_SLOWER_TAIL, /* only its slowest twentieth did */
  HITRACE__VERDICT_NOISE,
  HITRACE__VERDICT_TOO_FEW, /* so few chains that no change could be shown */
  HITRACE__VERDICT_FASTER,
};

/* "slower", "slower-tail", "noise", "too-few" or "faster". */
const char *hitrace__verdict_name(enum hitrace__verdict verdict);

struct hitrace__route_change {
  const struct hitrace__route *before, *after;
  enum hitrace__verdict verdict;
  int64_t delta_ns; /* of the median */
  /* Its median really grew by more than `fail_over`. */
  bool is_over;
  /* From before to after, among the typical chains, or for SLOWER_TAIL the
   * slowest twentieth. Largest growth first, or for FASTER largest saving. */
  struct hitrace__cause_change *causes;
  size_t cause_count;
};

struct hitrace__diff {
  /* The routes that both have, worst first. */
  struct hitrace__route_change *changes;
  size_t count;
  size_t over_count;
  /* With this many chains on each side, a route is never TOO_FEW. */
  uint64_t enough_chains;
};

/* Both tables are finished, have causes, and outlive the diff. `fail_over` is
 * 0.2 for 20%, or negative for none. For the routes that only one table has,
 * see hitrace__route_named. Returns false when out of memory. Free the diff
 * either way. */
bool hitrace__diff_routes(const struct hitrace__routes *before,
                          const struct hitrace__routes *after, double fail_over,
                          struct hitrace__diff *diff);
void hitrace__diff_free(struct hitrace__diff *diff);

#endif

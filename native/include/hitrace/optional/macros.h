/* <hitrace/macros.h> under -DHITRACE_OPTIONAL; see forward.h. */
#ifndef HITRACE_OPTIONAL_MACROS_H
#define HITRACE_OPTIONAL_MACROS_H

#include <hitrace/optional/forward.h>

static inline const uint32_t *hitrace__gate_address(void) {
  static const uint32_t shut = 0;
  HITRACE__FIND(hitrace__gate_address);
  return real ? real() : &shut;
}

HITRACE__FORWARD_VOID(hitrace__site_begin,
                      (struct hitrace__site * site, const char *name,
                       bool is_literal),
                      (site, name, is_literal))

static inline void hitrace__site_beginf(struct hitrace__site *site,
                                        const char *format, ...) {
  HITRACE__FORMAT(name, format);
  hitrace__site_begin(site, name, false);
}

HITRACE__FORWARD_VOID(hitrace__site_end, (void), ())

#endif

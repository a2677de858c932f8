/* A map that forgets: an entry lasts until at least `limit` others have been
 * used since it was. It holds about twice that many. */
#ifndef HITRACE_READER_RECENT_H
#define HITRACE_READER_RECENT_H

#include "reader/base/map.h"

struct hitrace__recent {
  struct hitrace__map young, old;
  size_t limit;
};

void hitrace__recent_init(struct hitrace__recent *recent, size_t value_size,
                          size_t limit);
void hitrace__recent_free(struct hitrace__recent *recent);

/* Returns the value, which is zeroed if new, or NULL when out of memory. */
void *hitrace__recent_put(struct hitrace__recent *recent, uint64_t a,
                          uint64_t b);
/* Returns the value, or NULL. This counts as a use. */
void *hitrace__recent_get(struct hitrace__recent *recent, uint64_t a,
                          uint64_t b);

#endif

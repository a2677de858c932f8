/* A request with no route is named for its method, and an outgoing one for its
 * host too. These tell such requests apart by their `url.path`. */
#ifndef HITRACE_READER_TITLE_H
#define HITRACE_READER_TITLE_H

#include "reader/base/label.h"

/* Room for a result. Each function returns `name` if it needs no path. */
struct hitrace__title {
  char bytes[2 * HITRACE__MAX_LABEL_SIZE + 1];
};

/* As in "GET /cart/7". */
struct hitrace__text hitrace__title_of(struct hitrace__text name,
                                       struct hitrace__text path,
                                       struct hitrace__title *room);

/* The same with a star for each part of the path that looks like an id. So it
 * groups requests as a route would, and `--name` takes it. */
struct hitrace__text hitrace__route_of(struct hitrace__text name,
                                       struct hitrace__text path,
                                       struct hitrace__title *room);

#endif

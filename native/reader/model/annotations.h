/* Applies what is said about a slice, by its begin, its annotations and its
 * end, so that `struct hitrace__slice` always shows the present state. */
#ifndef HITRACE_READER_ANNOTATIONS_H
#define HITRACE_READER_ANNOTATIONS_H

#include "reader/model/event.h"

/* Holds the texts of one slice that outlast the event which brought them. */
struct hitrace__annotations;

/* Shared by all open slices. Zero is empty. */
struct hitrace__annotation_pool {
  struct hitrace__annotations *spare;
  size_t bytes; /* held for open slices */
};

/* `event` is the slice's own copy of its begin, an annotation or its end.
 * `*held` starts as NULL. Returns false when out of memory. */
bool hitrace__annotate(struct hitrace__annotation_pool *pool,
                       struct hitrace__annotations **held,
                       struct hitrace__slice *slice,
                       const struct hitrace__event *event);

/* `held` can be NULL. */
void hitrace__annotations_release(struct hitrace__annotation_pool *pool,
                                  struct hitrace__annotations *held);
void hitrace__annotation_pool_free(struct hitrace__annotation_pool *pool);

#endif

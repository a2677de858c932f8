/* Finds a chain's critical path by walking back from its end, always into the
 * child that finished last. */
#ifndef HITRACE_READER_CRITICAL_PATH_H
#define HITRACE_READER_CRITICAL_PATH_H

#include "reader/base/array.h"
#include "reader/base/label.h"
#include "reader/base/map.h"
#include "reader/model/event.h"

/* What the time in a slice means, where nothing finer explains it. */
enum hitrace__role {
  HITRACE__ROLE_SYNC,    /* its thread was in it throughout */
  HITRACE__ROLE_ASYNC,   /* the program's own */
  HITRACE__ROLE_HANDLER, /* a request or job, which is itself no cause */
  HITRACE__ROLE_CALL,    /* it waited for another service */
  HITRACE__ROLE_POOL,    /* it waited for its turn */
};

/* A slice, with no more than the walk and the causes need. */
struct hitrace__node {
  uint64_t id, parent_id;
  int64_t start_ns, end_ns;
  const struct hitrace__thread *thread;
  union {
    struct hitrace__slice *slice; /* while it is open */
    struct hitrace__label *name;  /* once it is not */
  };
  uint32_t order; /* for its row in a tree */
  /* How long its thread had had no event of another chain. */
  uint32_t alone_before_start_ns, alone_before_end_ns;
  uint8_t role;
  bool is_open;
  bool has_end; /* its end was recorded */
  bool is_cancelled;
};

/* A stretch of the path that is in one slice and none of its children. */
struct hitrace__stretch {
  int64_t from_ns, to_ns;
  const struct hitrace__node *node; /* NULL outside any */
  const struct hitrace__node *next; /* the slice that begins at its end */
  /* Where the chain was seen to go on at `to_ns`. NULL if it was not. */
  const struct hitrace__thread *resumed_on;
};

struct hitrace__path_visitor {
  void *context;
  /* Called for each slice on the path, before its stretches. */
  void (*enter)(void *context, const struct hitrace__node *node);
  void (*stretch)(void *context, const struct hitrace__stretch *stretch);
};

/* Memory that one walk leaves for the next. Zero is empty. */
struct hitrace__walker {
  struct hitrace__array family, order, candidates, pending;
};

void hitrace__walker_free(struct hitrace__walker *walker);

/* The stretches cover the range exactly. Returns false when out of memory. */
bool hitrace__walk_path(struct hitrace__walker *walker,
                        const struct hitrace__node *nodes, uint32_t count,
                        int64_t from_ns, int64_t to_ns,
                        const struct hitrace__path_visitor *visitor);

#endif

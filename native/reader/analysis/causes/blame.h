/* Decides which stalls, pauses and samples explain a stretch of the critical
 * path. A wrong culprit is worse than none, so each needs evidence. */
#ifndef HITRACE_READER_BLAME_H
#define HITRACE_READER_BLAME_H

#include "reader/analysis/causes/cause.h"
#include "reader/analysis/causes/critical_path.h"
#include "reader/analysis/causes/loops.h"

enum { HITRACE__MAX_STALLED_LOOPS = 8, HITRACE__MAX_SIGHTINGS = 24 };

/* What is known of a chain besides its slices. Few chains have any. */
struct hitrace__traces {
  /* The loops that it stalled. It need have no slice there. */
  struct hitrace__loop *stalled[HITRACE__MAX_STALLED_LOOPS];
  /* When it logged right after a stall, or began one of its own. */
  struct hitrace__sighting {
    const struct hitrace__loop *loop;
    int64_t time_ns;
  } sightings[HITRACE__MAX_SIGHTINGS];
  uint32_t stalled_count, sighting_count;
};

/* A range of the stretch, and what explains it. */
struct hitrace__finding {
  int64_t from_ns, to_ns;
  struct hitrace__period *period; /* NULL if nothing does */
  const struct hitrace__loop *loop;
  /* CPU, BLOCKED or GC, or WAIT for the kernel to run the thread. */
  enum hitrace__cause_kind kind;
  /* The other chain's stall that it is part of, or NULL. */
  struct hitrace__period *blocker;
};

struct hitrace__inquiry {
  const struct hitrace__loops *loops;
  uint64_t chain;
  const struct hitrace__thread *thread; /* where the chain began */
  const struct hitrace__traces *traces; /* can be NULL */
  void *context;
  void (*found)(void *context, const struct hitrace__finding *finding);
};

/* The findings come in order of time, and cover the stretch exactly. */
void hitrace__blame(const struct hitrace__inquiry *inquiry,
                    const struct hitrace__stretch *stretch);

/* Whether the chain's code ran for the whole stretch, as far as can be told. */
bool hitrace__ran_throughout(const struct hitrace__loops *loops,
                             const struct hitrace__stretch *stretch);

#endif

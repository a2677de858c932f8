/* Bounds what a service that restarts leaves in its directory. Only this user's
 * rings whose process is gone are ever removed: first those that ended well,
 * then those of a crash or a kill, each from the oldest. */
#ifndef HITRACE_CORE_RETENTION_H
#define HITRACE_CORE_RETENTION_H

#include <stdbool.h>
#include <stdint.h>

struct hitrace__budget {
  /* In bytes, for all rings, where a live one counts as full. */
  uint64_t total;
  /* For those whose process is gone. */
  uint64_t dead;
};

/* Also leaves no more than 20 of each kind. */
void hitrace__prune_rings(const char *dir, struct hitrace__budget budget);

/* For a full disk: removes one ring, if there is one to remove. */
bool hitrace__remove_a_ring(const char *dir);

/* Removes the files that were made for children of a fork, and never used. */
void hitrace__prune_unused(const char *dir);

#endif

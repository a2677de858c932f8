#ifndef HITRACE_CORE_RETENTION_H
#define HITRACE_CORE_RETENTION_H

/* Bounds what a service that restarts leaves in `dir`. Of this user's ring
 * files whose process is gone, it keeps the newest 20 that were cut off by a
 * crash or a kill, and the newest 20 others. Snapshots and `full` files stay.
 */
void hitrace__prune_rings(const char *dir);

#endif

#ifndef HITRACE_CORE_SNAPSHOT_H
#define HITRACE_CORE_SNAPSHOT_H

#include "core/os/os.h"
#include "core/record/file.h"

/* Copies `file` into `dir` under the same name. Fails with -EEXIST rather than
 * replace an earlier copy, or the file itself.
 *
 * The caller holds `lock`, which keeps a ring from wrapping. For a file that
 * only grows, it is let go during the copy, so `file` may be gone afterwards.
 */
int hitrace__snapshot(struct hitrace__file *file, const char *dir,
                      struct hitrace__lock *lock);

#endif

/* Weighs a file's note and evidence. */
#ifndef HITRACE_READER_VERDICT_H
#define HITRACE_READER_VERDICT_H

#include "reader/analysis/death/evidence.h"

/* False if the process did not die. Leaves the death's slices to the caller,
 * for which it gives what the culprit was doing. */
bool hitrace__judge(struct hitrace__evidence *evidence,
                    struct hitrace__stacks *stacks,
                    const struct hitrace__source *source,
                    struct hitrace__death *death,
                    struct hitrace__witness *culprit);

#endif

/* The quick ways to do the requests that are about slices. */
#ifndef HITRACE_CORE_REQUEST_SLICES_H
#define HITRACE_CORE_REQUEST_SLICES_H

#include "common/text.h"
#include "core/base/thread.h"

/* Does the request if it is a common one about a slice, with a numbered name.
 * Returns false, having changed nothing, if it needs the general way. */
bool hitrace__slice_quickly(struct hitrace__thread *self,
                            struct hitrace__text fields);

#endif

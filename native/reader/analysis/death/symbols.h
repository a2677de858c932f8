/* Names the frames of a native stack. */
#ifndef HITRACE_READER_SYMBOLS_H
#define HITRACE_READER_SYMBOLS_H

#include "reader/model/stack.h"

/* `fields` are MODULEs and ADDRESSes. Lines and C++ names come from addr2line,
 * if it is installed. A frame whose file has changed is only an address. */
const struct hitrace__stack *hitrace__native_stack(
    struct hitrace__stacks *stacks, const struct hitrace__process *process,
    struct hitrace__text fields);

#endif

/* Reads the text of an Error's `stack`. */
#ifndef HITRACE_READER_ERROR_STACK_H
#define HITRACE_READER_ERROR_STACK_H

#include "reader/model/stack.h"

/* NULL if no line of it is a frame. */
const struct hitrace__stack *hitrace__error_stack(
    struct hitrace__stacks *stacks, const struct hitrace__process *process,
    struct hitrace__text text);

#endif

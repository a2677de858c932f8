/* Samples as folded stacks, which flame-graph tools read. */
#ifndef HITRACE_READER_FOLDED_H
#define HITRACE_READER_FOLDED_H

#include "reader/export/export.h"

extern const struct hitrace__format hitrace__folded_format;

#endif

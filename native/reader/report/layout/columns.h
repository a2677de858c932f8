/* Measures and cuts printable UTF-8 by the columns that it takes in a terminal.
 * Nothing here splits what a reader sees as one character. */
#ifndef HITRACE_READER_COLUMNS_H
#define HITRACE_READER_COLUMNS_H

#include "reader/base/output.h"

int hitrace__width_of(const char *text);

/* The size in bytes of its longest start that fits `width`. */
size_t hitrace__fitting_size(const char *text, int width);

/* Writes at most `width` columns of it, and returns how many. It cuts out the
 * middle, since similar names often differ at the end. */
int hitrace__put_shortened(struct hitrace__output *out, const char *text,
                           int width);

#endif

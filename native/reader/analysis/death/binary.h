/* An ELF file on this machine, if it is still the one that was loaded. */
#ifndef HITRACE_READER_BINARY_H
#define HITRACE_READER_BINARY_H

#include "common/text.h"

/* The whole file, or an empty text if it is missing or of another build. */
struct hitrace__text hitrace__binary_open(const char *path,
                                          struct hitrace__text build_id);
void hitrace__binary_close(struct hitrace__text binary);

/* The symbol of the function that holds the address, or an empty text. */
struct hitrace__text hitrace__binary_symbol(struct hitrace__text binary,
                                            uint64_t address);

#endif

/* What every fuzz target uses. */
#ifndef HITRACE_TEST_FUZZ_H
#define HITRACE_TEST_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The part of an input that has not been used yet. */
struct input {
  const char *bytes;
  size_t size;
};

/* Each target defines this. */
void fuzz(struct input input);

_Noreturn void fail(const char *file, int line, const char *property);

#define CHECK(property) \
  ((property) ? (void)0 : fail(__FILE__, __LINE__, #property))
#define COUNT(array) (sizeof(array) / sizeof(__typeof__(*(array))))

/* Up to `size` bytes. */
struct input take_bytes(struct input *input, size_t size);
/* Little-endian, with zeros once the input has run out. */
uint64_t take_number(struct input *input, size_t size);
/* Takes one byte, and gives a number below `count`. */
size_t take_choice(struct input *input, size_t count);
/* Takes the rest, for free(). It has no spare room, so a read past it shows. */
char *take_string(struct input *input);

#endif

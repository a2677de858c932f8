/* A saved position is refused, or leads to one that we accept. The input is a
 * position, a NUL, and files. */
#include "support/files.h"

static bool resume(struct input position, struct hitrace__output *next) {
  /* A copy, so that a read past its end shows. */
  char *copy = malloc(position.size);
  memcpy(copy, position.bytes, position.size);
  struct hitrace__reader *reader = open_files(
      (struct hitrace__read_options){.position = {copy, position.size}});
  free(copy);
  if (reader == NULL) return false;
  while (hitrace__reader_next(reader) != NULL) continue;
  next->size = 0;
  hitrace__reader_save(reader, next);
  close_files(reader);
  return true;
}

void fuzz(struct input input) {
  const struct input position =
      take_bytes(&input, strnlen(input.bytes, input.size));
  take_bytes(&input, 1);
  unpack_files(input);
  struct hitrace__output next = {0};
  if (resume(position, &next)) CHECK(resume(written_to(next), &next));
  free(next.data);
}

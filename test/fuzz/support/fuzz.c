#include "fuzz.h"

#include <sanitizer/common_interface_defs.h>
#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  fuzz((struct input){(const char *)bytes, size});
  return 0;
}

/* Not through stderr, which is closed to hide the product's warnings. */
void fail(const char *file, int line, const char *property) {
  char message[512];
  (void)snprintf(message, sizeof message, "%s:%d: this does not hold: %s", file,
                 line, property);
  __sanitizer_report_error_summary(message);
  abort();
}

struct input take_bytes(struct input *input, size_t size) {
  const struct input taken = {input->bytes,
                              size < input->size ? size : input->size};
  input->bytes += taken.size;
  input->size -= taken.size;
  return taken;
}

uint64_t take_number(struct input *input, size_t size) {
  const struct input taken = take_bytes(input, size);
  uint64_t number = 0;
  memcpy(&number, taken.bytes, taken.size);
  return number;
}

size_t take_choice(struct input *input, size_t count) {
  return take_number(input, 1) % count;
}

char *take_string(struct input *input) {
  const struct input rest = take_bytes(input, input->size);
  const size_t size = strnlen(rest.bytes, rest.size);
  char *string = calloc(1, size + 1);
  CHECK(string != NULL);
  return memcpy(string, rest.bytes, size);
}

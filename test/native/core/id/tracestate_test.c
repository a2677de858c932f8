/* The limits of tracestate. test/js/integrations/http/trace-context.test.js has
 * its grammar. */
#include "core/id/tracestate.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

static char text[HITRACE__MAX_TRACESTATE_INPUT + 2];
static char out[HITRACE__MAX_TRACESTATE_SIZE + 1];

/* From a copy with no NUL, so that a sanitizer sees a read past its end. */
static const char *clean(const char *bytes, size_t size) {
  char *copy = malloc(size > 0 ? size : 1);
  assert_non_null(copy);
  memcpy(copy, bytes, size);
  out[hitrace__tracestate_clean(hitrace__text_at(copy, size), out)] = '\0';
  free(copy);
  return out;
}

/* Adds a member of `size` bytes, and a comma. */
static size_t add(size_t at, int key, int size) {
  return at + (size_t)snprintf(text + at, sizeof text - at, "k%02d=%0*d,", key,
                               size - 4, 0);
}

static void long_members_go_first(void **state) {
  (void)state;
  size_t size = 0;
  for (int key = 0; key < 20; key++) size = add(size, key, 250);
  size = add(size, 20, 128);
  clean(text, size);
  assert_int_equal(strlen(out), 15 * 251 + 128);
  assert_non_null(strstr(out, "k14="));
  assert_null(strstr(out, "k15="));
  assert_non_null(strstr(out, ",k20="));
}

static void then_the_last_ones_go(void **state) {
  (void)state;
  size_t size = 0;
  for (int key = 0; key < 31; key++) size = add(size, key, 128);
  assert_int_equal(strlen(clean(text, add(size, 31, 97))), 4096);
  assert_int_equal(strlen(clean(text, add(size, 31, 98))), size - 1);
  assert_memory_equal(out, text, size - 1);
}

static void oversized_input_and_nuls_are_dropped(void **state) {
  (void)state;
  memset(text, ',', sizeof text);
  add(0, 0, 5);
  text[6] = ',';
  assert_string_equal(clean(text, HITRACE__MAX_TRACESTATE_INPUT), "k00=0");
  assert_string_equal(clean(text, HITRACE__MAX_TRACESTATE_INPUT + 1), "");
  assert_string_equal(clean("a\0=1", 4), "");
  assert_string_equal(clean("a=\0", 3), "");
}

static void output_is_safe_in_a_header_and_already_clean(void **state) {
  (void)state;
  static const char *const pieces[] = {"a=1", "b=2", ",",  ",",  " ", "\t",
                                       "@",   "=",   "\r", "\n", "A", "\xff"};
  uint32_t random = 1;
  int accepted = 0;
  for (int round = 0; round < 20000; round++) {
    size_t size = 0;
    for (int count = round % 8; count > 0; count--) {
      random = random * 1664525 + 1013904223;
      const char *piece = pieces[(random >> 16) % 12];
      size += (size_t)snprintf(text + size, sizeof text - size, "%s", piece);
    }
    size = strlen(clean(text, size));
    accepted += size > 0;
    assert_null(strpbrk(out, "\r\n\t\xff"));
    memcpy(text, out, size + 1);
    assert_string_equal(clean(text, size), text);
  }
  assert_true(accepted > 500);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(long_members_go_first),
      cmocka_unit_test(then_the_last_ones_go),
      cmocka_unit_test(oversized_input_and_nuls_are_dropped),
      cmocka_unit_test(output_is_safe_in_a_header_and_already_clean),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

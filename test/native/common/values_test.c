#include "common/values.h"

#include "support/trial.h"

#define REFUSED UINT64_MAX
#define MS UINT64_C(1000000)

struct example {
  const char *typed;
  uint64_t meant;
};

typedef bool parser(struct hitrace__text typed, uint64_t bare_unit,
                    uint64_t *out);

static void check(parser *parse, uint64_t bare_unit,
                  const struct example *example) {
  for (; example->typed != NULL; example++) {
    uint64_t got = REFUSED;
    const bool is_taken =
        parse(hitrace__text_of(example->typed), bare_unit, &got);
    if (got != example->meant || is_taken == (got == REFUSED))
      fail_msg("misread: %s", example->typed);
  }
}

static void sizes_take_units_in_any_case(void **state) {
  (void)state;
  check(hitrace__parse_size, 1024,
        (const struct example[]){{"64M", 64 << 20},
                                 {"'1.5 gib'\r", 3 << 29},
                                 {"65_536 # KiB", 64 << 20},
                                 {"512kb", 512 << 10},
                                 {"65.536", REFUSED},
                                 {"65,536", REFUSED},
                                 {"-1", REFUSED},
                                 {"M", REFUSED},
                                 {"64X", REFUSED},
                                 {"99999999999T", REFUSED},
                                 {0}});
}

static void durations_need_a_unit_unless_one_is_implied(void **state) {
  (void)state;
  check(hitrace__parse_duration, 0,
        (const struct example[]){{"500MS", 500 * MS},
                                 {".3 s", 300 * MS},
                                 {"2min", 120000 * MS},
                                 {"7µs", 7000},
                                 {"0", 0},
                                 {"250", REFUSED},
                                 {"1h30m", REFUSED},
                                 {0}});
  check(hitrace__parse_duration, MS,
        (const struct example[]){{"\"20\"", 20 * MS}, {"0.5", MS / 2}, {0}});
}

static void a_list_gives_its_items_however_they_are_parted(void **state) {
  (void)state;
  const char *const lists[] = {"a,[::1],c", "\"a, [::1]; c\" # hosts\r",
                               "'a' \"[::1]\"\n,,c,"};
  for (size_t at = 0; at < sizeof lists / sizeof *lists; at++) {
    struct hitrace__text rest = hitrace__list_of(hitrace__text_of(lists[at]));
    struct hitrace__text item;
    for (const char *meant = "a\0[::1]\0c\0"; *meant != '\0';
         meant += strlen(meant) + 1) {
      assert_true(hitrace__next_item(&rest, &item));
      assert_true(hitrace__text_equal(item, hitrace__text_of(meant)));
    }
    assert_false(hitrace__next_item(&rest, &item));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sizes_take_units_in_any_case),
      cmocka_unit_test(durations_need_a_unit_unless_one_is_implied),
      cmocka_unit_test(a_list_gives_its_items_however_they_are_parted)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

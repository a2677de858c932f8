/* What a page keeps, under limits small enough to reach at once. */
#include "reader/view/view_choice.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
/* It needs the headers above. */
#include <cmocka.h>

#include "common/format.h"

enum { SLICES_EACH = 2, SLOWEST_NS = 1000000, SLOW_CHAIN = 7, QUICK_CHAIN = 8 };

struct load {
  uint32_t chains;
  uint32_t fail_every;
  uint64_t limit;
};

static int64_t duration_of(uint32_t chain) {
  if (chain == QUICK_CHAIN) return 1;
  return chain == SLOW_CHAIN ? SLOWEST_NS
                             : (int64_t)(hitrace__mix(chain) % SLOWEST_NS);
}

static bool fails(struct load load, uint32_t chain) {
  return chain != SLOW_CHAIN && chain % load.fail_every == 0;
}

/* Surveys the slices of every chain, or with `kept`, counts those that stay. */
static void play(struct hitrace__view_choice *choice, struct load load,
                 uint8_t *kept) {
  for (uint32_t i = 0; i < load.chains * SLICES_EACH; i++) {
    const uint32_t chain = i / SLICES_EACH;
    struct hitrace__slice slice = {
        .begin = {.type = HITRACE__READ_BEGIN,
                  .id = {.chain = chain, .valid = true},
                  .slice = &slice},
        .outcome = HITRACE__OUTCOME_ENDED,
        .failed = fails(load, chain),
        .end_ns = duration_of(chain),
    };
    const struct hitrace__event end = {
        .type = HITRACE__READ_END, .time_ns = slice.end_ns, .slice = &slice};
    if (kept != NULL) {
      kept[chain] += hitrace__view_judge(choice, &end);
    } else {
      assert_true(hitrace__view_survey(choice, &slice.begin));
      assert_true(hitrace__view_survey(choice, &end));
      const struct hitrace__summary summary = {
          .last_ns = slice.end_ns,
          .status = slice.failed ? HITRACE__STATUS_FAILED : HITRACE__STATUS_OK};
      if (i % SLICES_EACH == 0) continue;
      hitrace__view_rate(choice, chain, &summary);
    }
  }
}

/* Returns how many failed chains were left out. */
static uint32_t check(struct load load) {
  static struct hitrace__view_choice choice;
  uint8_t *kept = calloc(load.chains, 1);
  hitrace__view_choice_init(&choice,
                            (struct hitrace__view_size){load.limit, 1});
  play(&choice, load, NULL);
  assert_true(hitrace__view_favour(&choice, QUICK_CHAIN));
  assert_true(hitrace__view_decide(&choice));
  play(&choice, load, kept);

  uint32_t lost_failures = 0;
  for (uint32_t chain = 0; chain < load.chains; chain++) {
    assert_true(kept[chain] == 0 || kept[chain] == SLICES_EACH);
    lost_failures += kept[chain] == 0 && fails(load, chain);
  }
  assert_int_equal(kept[SLOW_CHAIN], SLICES_EACH);
  assert_int_equal(kept[QUICK_CHAIN], SLICES_EACH);
  assert_in_range(choice.kept.events, load.limit * 9 / 10, load.limit);
  assert_int_equal(choice.kept.events + choice.omitted,
                   2 * SLICES_EACH * load.chains);
  hitrace__view_choice_free(&choice);
  free(kept);
  return lost_failures;
}

static void keeps_everything_at_exactly_the_limit(void **state) {
  (void)state;
  assert_int_equal(check((struct load){250, 1, 1000}), 0);
}

static void failures_do_not_crowd_out_the_slowest_or_favoured(void **state) {
  (void)state;
  assert_true(check((struct load){5000, 1, 1000}) > 0);
}

static void keeps_failures_among_more_chains_than_it_remembers(void **state) {
  (void)state;
  assert_int_equal(check((struct load){800000, 10000, 1000}), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(keeps_everything_at_exactly_the_limit),
      cmocka_unit_test(failures_do_not_crowd_out_the_slowest_or_favoured),
      cmocka_unit_test(keeps_failures_among_more_chains_than_it_remembers),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

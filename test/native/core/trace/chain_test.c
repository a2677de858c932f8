/* Ids and chains, through the public C functions. */
#include <errno.h>
#include <hitrace/hitrace.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { QUIET = HITRACE_FLAG_NO_BE_INFO };

static int leave_chain(void **state) {
  (void)state;
  OH_HiTrace_ClearId();
  return 0;
}

static void ids_have_openharmonys_bytes(void **state) {
  (void)state;
  static const uint8_t wire[] = {0xa9, 0x2a, 0xb1, 0x04, 0xa5, 0x3a,
                                 0xdf, 0x01, 0xca, 0xa0, 0xd7, 0xa3,
                                 0xe9, 0x38, 0x60, 0x01};
  static const uint8_t memory[] = {0x01, 0xdf, 0x3a, 0xa5, 0x04, 0xb1,
                                   0x2a, 0xa9, 0x01, 0x60, 0x38, 0xe9,
                                   0xa3, 0xd7, 0xa0, 0xca};
  HiTraceId id;
  OH_HiTrace_InitId(&id);
  OH_HiTrace_SetChainId(&id, 0xa92ab104a53adf0);
  OH_HiTrace_SetFlags(&id, 1);
  OH_HiTrace_SetSpanId(&id, 0x23e9386);
  OH_HiTrace_SetParentSpanId(&id, 0x32a835e);
  assert_memory_equal(&id, memory, sizeof id);

  uint8_t unaligned[18] = {0};
  assert_int_equal(OH_HiTrace_IdToBytes(&id, unaligned + 1, 15), 0);
  assert_int_equal(OH_HiTrace_IdToBytes(&id, unaligned + 1, 17), 16);
  assert_memory_equal(unaligned + 1, wire, sizeof wire);

  OH_HiTrace_IdFromBytes(&id, unaligned + 1, 17);
  assert_false(OH_HiTrace_IsIdValid(&id));
  OH_HiTrace_IdFromBytes(&id, unaligned + 1, 16);
  assert_int_equal(OH_HiTrace_GetChainId(&id), 0xa92ab104a53adf0);
  assert_int_equal(OH_HiTrace_GetSpanId(&id), 0x23e9386);
  assert_int_equal(OH_HiTrace_GetParentSpanId(&id), 0x32a835e);
  assert_int_equal(OH_HiTrace_GetFlags(&id), 1);
}

static void bytes_of_no_chain_or_another_version_are_invalid(void **state) {
  (void)state;
  const uint8_t first_words[] = {0x01, 0x13, 0x10};
  for (size_t index = 0; index < sizeof first_words; index++) {
    const uint8_t wire[16] = {[7] = first_words[index]};
    HiTraceId id = {.valid = 1, .chainId = 1};
    OH_HiTrace_IdFromBytes(&id, wire, sizeof wire);
    assert_memory_equal(&id, &(HiTraceId){0}, sizeof id);
  }
}

static void null_and_invalid_ids_are_harmless(void **state) {
  (void)state;
  uint8_t wire[16];
  HiTraceId invalid = {0};
  HiTraceId *const ids[] = {NULL, &invalid};
  for (int index = 0; index < 2; index++) {
    HiTraceId *id = ids[index];
    OH_HiTrace_InitId(id);
    OH_HiTrace_IdFromBytes(id, NULL, 16);
    OH_HiTrace_SetChainId(id, UINT64_C(1) << 60);
    OH_HiTrace_SetSpanId(id, 1);
    OH_HiTrace_SetParentSpanId(id, 1);
    OH_HiTrace_SetFlags(id, 1);
    OH_HiTrace_EnableFlag(id, HITRACE_FLAG_TP_INFO);
    OH_HiTrace_SetId(id);
    OH_HiTrace_Tracepoint(HITRACE_CM_DEFAULT, HITRACE_TP_CS, id, NULL);
    assert_int_equal(OH_HiTrace_IdToBytes(id, wire, sizeof wire), 0);
    assert_int_equal(OH_HiTrace_GetChainId(id) | OH_HiTrace_GetSpanId(id) |
                         OH_HiTrace_GetParentSpanId(id),
                     0);
    assert_false(OH_HiTrace_IsFlagEnabled(id, HITRACE_FLAG_TP_INFO));
  }
  assert_memory_equal(&invalid, &(HiTraceId){0}, sizeof invalid);
  assert_false(OH_HiTrace_GetId().valid);
}

static void flags_go_from_0_to_127(void **state) {
  (void)state;
  assert_false(OH_HiTrace_BeginChain("a", 128).valid);
  assert_false(OH_HiTrace_BeginChain("a", -1).valid);
  HiTraceId id = OH_HiTrace_BeginChain(NULL, 127);
  OH_HiTrace_SetFlags(&id, 128);
  assert_int_equal(OH_HiTrace_GetFlags(&id), 127);
  OH_HiTrace_SetFlags(&id, 0);
  OH_HiTrace_EnableFlag(&id, HITRACE_FLAG_DISABLE_LOG);
  assert_true(OH_HiTrace_IsFlagEnabled(&id, HITRACE_FLAG_DONOT_ENABLE_LOG));
  assert_false(OH_HiTrace_IsFlagEnabled(&id, HITRACE_FLAG_DEFAULT));
}

static void a_nested_pair_leaves_the_outer_chain(void **state) {
  (void)state;
  const HiTraceId outer = OH_HiTrace_BeginChain("outer", QUIET);
  const HiTraceId inner = OH_HiTrace_BeginChain("inner", QUIET);
  errno = EDOM;
  assert_int_equal(hitrace_chain_end(&inner), -EINVAL);
  assert_int_equal(errno, EDOM);
  assert_int_equal(OH_HiTrace_GetId().chainId, outer.chainId);
  const HiTraceId span = OH_HiTrace_CreateSpan();
  assert_int_equal(hitrace_chain_end(&span), 0);
  assert_int_equal(hitrace_chain_end(&span), -ESRCH);

  OH_HiTrace_SetId(&outer);
  OH_HiTrace_EndChain();
  assert_false(OH_HiTrace_GetId().valid);
}

static void *report_id(void *id) {
  *(HiTraceId *)id = OH_HiTrace_GetId();
  OH_HiTrace_BeginChain("other", QUIET);
  return NULL;
}

static void each_thread_has_its_own_id(void **state) {
  (void)state;
  const HiTraceId mine = OH_HiTrace_BeginChain("mine", QUIET);
  HiTraceId theirs = mine;
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, report_id, &theirs), 0);
  pthread_join(thread, NULL);
  assert_false(theirs.valid);
  assert_int_equal(OH_HiTrace_GetId().chainId, mine.chainId);
}

static void spans_are_children_and_do_not_repeat(void **state) {
  (void)state;
  uint8_t *seen = calloc(1 << 23, 1);
  HiTraceId parent = OH_HiTrace_BeginChain("a", QUIET);
  for (int count = 0; count < 1 << 20; count++) {
    const HiTraceId span = OH_HiTrace_CreateSpan();
    const unsigned bit = 1U << span.spanId % 8;
    if (span.spanId == 0 || (seen[span.spanId / 8] & bit) ||
        span.parentSpanId != parent.spanId || span.chainId != parent.chainId) {
      fail_msg("span %d is wrong", count);
    }
    seen[span.spanId / 8] |= bit;
    parent = span;
    OH_HiTrace_SetId(&parent);
  }
  free(seen);
}

static void a_foreign_trace_id_survives_save_and_restore(void **state) {
  (void)state;
  const char *const values[] = {
      "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-02",
      "00-4bf92f3577b34da60000000000000000-00f067aa0ba902b7-01"};
  for (int index = 0; index < 2; index++) {
    hitrace_context context;
    char out[HITRACE_TRACEPARENT_SIZE];
    assert_int_equal(hitrace_traceparent_parse(values[index], &context), 0);
    assert_int_equal(context.id.parentSpanId, 0x3a902b7);
    hitrace_context_restore(&context);
    context = hitrace_context_save();
    hitrace_context_restore(NULL);
    assert_int_equal(hitrace_traceparent_format(out, sizeof out), -ESRCH);
    hitrace_context_restore(&context);
    assert_int_equal(hitrace_traceparent_format(out, 55), -ENOBUFS);
    assert_int_equal(hitrace_traceparent_format(out, sizeof out), 0);
    assert_memory_equal(out, values[index], 36);
    assert_string_equal(out + 52, values[index] + 52);
  }
}

#define TEST(name) cmocka_unit_test_teardown(name, leave_chain)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(ids_have_openharmonys_bytes),
      TEST(bytes_of_no_chain_or_another_version_are_invalid),
      TEST(null_and_invalid_ids_are_harmless),
      TEST(flags_go_from_0_to_127),
      TEST(a_nested_pair_leaves_the_outer_chain),
      TEST(each_thread_has_its_own_id),
      TEST(spans_are_children_and_do_not_repeat),
      TEST(a_foreign_trace_id_survives_save_and_restore),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

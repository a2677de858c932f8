/* Tasks, threads and hand-overs. */
#include <errno.h>
#include <hitrace/task.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "support/disturb.h"
#include "support/recording.h"

static void note_id(void *seen) { *(HiTraceId *)seen = OH_HiTrace_GetId(); }

static void *note_id_and_exit(void *seen) {
  note_id(seen);
  pthread_exit(seen);
}

static void *run_task(void *task) {
  hitrace_task_run(task);
  return NULL;
}

static void run_on_a_thread(void *task) {
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, run_task, task), 0);
  pthread_join(thread, NULL);
}

static HiTraceId begin_afresh(int flags) {
  OH_HiTrace_ClearId();
  return OH_HiTrace_BeginChain("", HITRACE_FLAG_NO_BE_INFO | flags);
}

static void assert_child(HiTraceId child, HiTraceId parent) {
  assert_true(child.valid);
  assert_int_equal(child.chainId, parent.chainId);
  assert_int_equal(child.flags, parent.flags);
  assert_int_equal(child.parentSpanId, parent.spanId);
  assert_int_not_equal(child.spanId, parent.spanId);
}

static void assert_current(HiTraceId expected) {
  const HiTraceId id = OH_HiTrace_GetId();
  assert_memory_equal(&id, &expected, sizeof id);
}

static void a_task_has_its_own_id_and_restores_the_runners(void **state) {
  (void)state;
  HiTraceId traced = {0};
  HiTraceId untraced = begin_afresh(0);
  OH_HiTrace_ClearId();
  void *outside = hitrace_task_wrap(NULL, note_id, &untraced);
  const HiTraceId submitter = begin_afresh(0);
  void *inside = hitrace_task_wrap("named", note_id, &traced);
  assert_current(submitter);

  const HiTraceId runner = begin_afresh(0);
  errno = EDOM;
  hitrace_task_run(inside);
  hitrace_task_run(outside);
  assert_int_equal(errno, EDOM);
  assert_child(traced, submitter);
  assert_false(untraced.valid);
  assert_current(runner);
}

static void a_task_makes_no_span_if_the_flags_say_so(void **state) {
  (void)state;
  HiTraceId seen = {0};
  const HiTraceId id = begin_afresh(HITRACE_FLAG_DONOT_CREATE_SPAN);
  run_on_a_thread(hitrace_task_wrap("", note_id, &seen));
  assert_memory_equal(&seen, &id, sizeof id);
}

static void null_is_harmless(void **state) {
  (void)state;
  const HiTraceId id = begin_afresh(0);
  assert_null(hitrace_task_wrap("name", NULL, NULL));
  hitrace_task_run(NULL);
  hitrace_task_discard(NULL);
  const hitrace_context former = hitrace_handover_accept(NULL);
  assert_false(OH_HiTrace_GetId().valid);
  hitrace_context_restore(&former);
  assert_current(id);
}

static void a_thread_starts_in_a_child_span(void **state) {
  (void)state;
  HiTraceId seen = {0};
  const HiTraceId id = begin_afresh(0);
  pthread_t thread;
  void *result = NULL;
  assert_int_equal(
      hitrace_pthread_create(&thread, NULL, note_id_and_exit, &seen), 0);
  pthread_join(thread, &result);
  assert_ptr_equal(result, &seen);
  assert_child(seen, id);
}

static void a_thread_that_cannot_start_leaves_errno_alone(void **state) {
  (void)state;
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  assert_int_equal(pthread_attr_setstacksize(&attributes, (size_t)1 << 60), 0);
  errno = EDOM;
  assert_int_equal(
      hitrace_pthread_create(&thread, &attributes, note_id_and_exit, NULL),
      EAGAIN);
  assert_int_equal(errno, EDOM);
  pthread_attr_destroy(&attributes);
}

static void a_hand_over_keeps_a_foreign_trace_id(void **state) {
  (void)state;
  const char *header =
      "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
  hitrace_context context;
  assert_int_equal(hitrace_traceparent_parse(header, &context), 0);
  hitrace_context_restore(&context);
  const hitrace_handover handover = hitrace_handover_submit();
  OH_HiTrace_ClearId();

  assert_false(hitrace_handover_accept(&handover).id.valid);
  assert_child(OH_HiTrace_GetId(), context.id);
  char out[HITRACE_TRACEPARENT_SIZE];
  assert_int_equal(hitrace_traceparent_format(out, sizeof out), 0);
  assert_memory_equal(out, header, strlen("00-") + 32);
}

static const struct hitrace__event *expect(struct recording *recording,
                                           enum hitrace__read_type type,
                                           const char *name) {
  const struct hitrace__event *event = hitrace__reader_next(recording->reader);
  assert_non_null(event);
  assert_int_equal(event->type, type);
  assert_int_equal(event->name.size, strlen(name));
  if (name[0] != '\0')
    assert_memory_equal(event->name.data, name, strlen(name));
  return event;
}

static void the_wait_the_run_and_the_link_are_recorded(void **state) {
  struct recording *recording = *state;
  HiTraceId seen = {0};
  char name[] = "job";
  begin_afresh(0);
  void *task = hitrace_task_wrap(name, note_id, &seen);
  name[0] = 'x';
  run_on_a_thread(task);
  hitrace_task_discard(hitrace_task_wrap("unused", note_id, &seen));
  read_recording(recording);

  const struct hitrace__event submit =
      *expect(recording, HITRACE__READ_LINK, "");
  expect(recording, HITRACE__READ_ASYNC_BEGIN, "job (waiting)");
  expect(recording, HITRACE__READ_ASYNC_END, "job (waiting)");
  expect(recording, HITRACE__READ_BEGIN, "job");
  const struct hitrace__event run = *expect(recording, HITRACE__READ_LINK, "");
  expect(recording, HITRACE__READ_END, "job");
  assert_int_equal(submit.id.span, seen.spanId);
  assert_int_equal(run.id.span, seen.spanId);
  assert_int_equal(run.value.bits, submit.value.bits);
  assert_ptr_not_equal(run.thread, submit.thread);

  assert_int_not_equal(expect(recording, HITRACE__READ_LINK, "")->value.bits,
                       submit.value.bits);
  expect(recording, HITRACE__READ_ASYNC_BEGIN, "unused (waiting)");
  expect(recording, HITRACE__READ_ASYNC_END, "unused (waiting)");
  assert_null(hitrace__reader_next(recording->reader));
}

static void slices_end_despite_clock_skew_and_a_capture_check(void **state) {
  struct recording *recording = *state;
  OH_HiTrace_ClearId();
  OH_HiTrace_CountTrace("first", 0);
  skew_clock();
  void *task = hitrace_task_wrap("job", look_for_a_capture, NULL);
  look_for_a_capture(NULL);
  run_on_a_thread(task);
  read_recording(recording);

  expect(recording, HITRACE__READ_COUNTER, "first");
  expect(recording, HITRACE__READ_ASYNC_BEGIN, "job (waiting)");
  expect(recording, HITRACE__READ_ASYNC_END, "job (waiting)");
  expect(recording, HITRACE__READ_BEGIN, "job");
  expect(recording, HITRACE__READ_END, "job");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_task_has_its_own_id_and_restores_the_runners),
      cmocka_unit_test(a_task_makes_no_span_if_the_flags_say_so),
      cmocka_unit_test(null_is_harmless),
      cmocka_unit_test(a_thread_starts_in_a_child_span),
      cmocka_unit_test(a_thread_that_cannot_start_leaves_errno_alone),
      cmocka_unit_test(a_hand_over_keeps_a_foreign_trace_id),
      cmocka_unit_test_setup_teardown(
          the_wait_the_run_and_the_link_are_recorded, start_recording,
          remove_recording),
      cmocka_unit_test_setup_teardown(
          slices_end_despite_clock_skew_and_a_capture_check, start_recording,
          remove_recording),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

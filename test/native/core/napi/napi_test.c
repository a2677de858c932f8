/* The Node-API wrappers over a stand-in for Node, so that the sanitizers see
 * them. The JS tests run them in the real one. */
#include <hitrace/task.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>

#include <cmocka.h>

#include "core/napi/napi_wrappers.h"
#include "support/recording.h"

enum { THREADS = 4, ROUNDS = 300, FAILURE = 9 };
static atomic_int wrong_count, right_count;

struct node_work {
  hitrace__napi_execute *execute;
  hitrace__napi_complete *complete;
  void *data;
};

static int create_work(void *env, void *resource, void *name,
                       hitrace__napi_execute *execute,
                       hitrace__napi_complete *complete, void *data,
                       void **result) {
  (void)env, (void)resource, (void)name;
  if (result == NULL) return FAILURE;
  struct node_work *work = *result = malloc(sizeof *work);
  *work = (struct node_work){execute, complete, data};
  return 0;
}

static int succeed(void *env, void *handle) {
  (void)env, (void)handle;
  return 0;
}

static int delete_work(void *env, void *handle) {
  free(handle);
  return succeed(env, NULL);
}

static int get_no_string(void *env, void *value, char *buffer, size_t room,
                         size_t *size) {
  (void)env, (void)value, (void)buffer, (void)room, (void)size;
  return FAILURE;
}

/* Holds one call. */
struct node_function {
  hitrace__napi_call_js *call_js;
  hitrace__napi_finalize *finalize;
  void *finalize_data;
  void *queued;
};

static int create_function(void *env, void *function, void *resource,
                           void *name, size_t queue_limit, size_t thread_count,
                           void *finalize_data,
                           hitrace__napi_finalize *finalize, void *context,
                           hitrace__napi_call_js *call_js, void **result) {
  (void)env, (void)function, (void)resource, (void)name, (void)queue_limit;
  (void)thread_count, (void)context;
  if (result == NULL) return FAILURE;
  struct node_function *made = *result = malloc(sizeof *made);
  *made = (struct node_function){call_js, finalize, finalize_data, NULL};
  return 0;
}

static int call_function(void *handle, void *data, int mode) {
  (void)mode;
  struct node_function *function = handle;
  if (function->queued != NULL) return FAILURE;
  function->queued = data;
  return 0;
}

struct job {
  void *handle;
  uint64_t chain;
};

static void check_id(void *env, void *data) {
  (void)env;
  const struct job *job = data;
  ++*(OH_HiTrace_GetId().chainId == job->chain ? &right_count : &wrong_count);
}

static void check_and_delete(void *env, int status, void *data) {
  (void)status;
  check_id(env, data);
  hitrace__delete_async_work(env, ((struct job *)data)->handle);
}

static void check_call(void *env, void *function, void *context, void *data) {
  (void)function, (void)context;
  check_id(env, data);
}

static uint64_t enter_chain(int index) {
  OH_HiTrace_ClearId();
  if (index % 5 == 0) return 0;
  return OH_HiTrace_BeginChain("", HITRACE_FLAG_NO_BE_INFO).chainId;
}

static void *execute_odd_jobs(void *state) {
  const struct job *jobs = state;
  for (int index = 1; index < ROUNDS; index += 2) {
    const struct node_work *work = jobs[index].handle;
    work->execute(NULL, work->data);
  }
  return NULL;
}

static void *use_async_work(void *unused) {
  struct job jobs[ROUNDS];
  for (int index = 0; index < ROUNDS; index++) {
    struct job *job = &jobs[index];
    job->chain = enter_chain(index);
    hitrace__create_async_work(NULL, NULL, NULL, check_id, NULL, job, NULL);
    hitrace__create_async_work(NULL, NULL, NULL, check_id, check_and_delete,
                               job, &job->handle);
    hitrace__queue_async_work(NULL, job->handle);
    if (index % 2 == 0) hitrace__cancel_async_work(NULL, job->handle);
  }
  pthread_t pool;
  pthread_create(&pool, NULL, execute_odd_jobs, jobs);
  pthread_join(pool, NULL);
  for (int index = 0; index < ROUNDS; index++) {
    const struct node_work *work = jobs[index].handle;
    work->complete(NULL, 0, work->data);
  }
  return unused;
}

static void *use_functions(void *unused) {
  for (int index = 0; index < ROUNDS; index++) {
    struct job job = {.chain = enter_chain(index)};
    for (int succeeds = 0; succeeds < 2; succeeds++) {
      hitrace__create_threadsafe_function(NULL, NULL, NULL, NULL, 1, 1, NULL,
                                          NULL, NULL, check_call,
                                          succeeds ? &job.handle : NULL);
    }
    hitrace__call_threadsafe_function(job.handle, &job, 0);
    wrong_count += hitrace__call_threadsafe_function(job.handle, &job, 0) == 0;
    enter_chain(1);
    /* In the order of a teardown. */
    struct node_function *function = job.handle;
    function->finalize(NULL, function->finalize_data, NULL);
    function->call_js(NULL, NULL, NULL, function->queued);
    free(function);
  }
  return unused;
}

static void assert_checks(void *(*use)(void *), int count_each) {
  pthread_t threads[THREADS];
  right_count = 0;
  for (int index = 0; index < THREADS; index++) {
    assert_int_equal(pthread_create(&threads[index], NULL, use, NULL), 0);
  }
  for (int index = 0; index < THREADS; index++) {
    pthread_join(threads[index], NULL);
  }
  assert_int_equal(wrong_count, 0);
  assert_int_equal(right_count, THREADS * count_each);
}

static void threads_queue_cancel_and_delete_work_at_once(void **state) {
  struct recording *recording = *state;
  assert_checks(use_async_work, ROUNDS + ROUNDS / 2);
  read_recording(recording);
  int ended_count = 0;
  const struct hitrace__event *event = NULL;
  while ((event = hitrace__reader_next(recording->reader)) != NULL) {
    assert_int_not_equal(event->type, HITRACE__READ_NO_END);
    ended_count += hitrace__closes_slice(event);
  }
  assert_int_equal(ended_count, THREADS * (ROUNDS + ROUNDS / 2));
}

static void threads_call_and_tear_down_functions_at_once(void **state) {
  (void)state;
  assert_checks(use_functions, ROUNDS);
}

/* Last, since it uses the relays up. These callbacks are never called. */
static void callbacks_past_the_limit_reach_node_unchanged(void **state) {
  (void)state;
  int relayed_count = 0;
  for (uintptr_t address = 1; address <= 600; address++) {
    hitrace__napi_call_js *callback = (hitrace__napi_call_js *)address;
    void *handle = NULL;
    hitrace__create_threadsafe_function(NULL, NULL, NULL, NULL, 1, 1, NULL,
                                        NULL, NULL, callback, &handle);
    struct node_function *function = handle;
    if (function->call_js != callback) {
      relayed_count++;
      function->finalize(NULL, function->finalize_data, NULL);
    } else {
      enter_chain(1);
      hitrace__call_threadsafe_function(handle, &relayed_count, 0);
      assert_ptr_equal(function->queued, &relayed_count);
    }
    free(function);
  }
  assert_int_equal(relayed_count, 512 - 1); /* check_call has one */
}

int main(void) {
  hitrace__napi =
      (struct hitrace__napi){.create_async_work = create_work,
                             .queue_async_work = succeed,
                             .cancel_async_work = succeed,
                             .delete_async_work = delete_work,
                             .create_threadsafe_function = create_function,
                             .call_threadsafe_function = call_function,
                             .get_value_string_utf8 = get_no_string};
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(
          threads_queue_cancel_and_delete_work_at_once, start_recording,
          remove_recording),
      cmocka_unit_test(threads_call_and_tear_down_functions_at_once),
      cmocka_unit_test(callbacks_past_the_limit_reach_node_unchanged),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

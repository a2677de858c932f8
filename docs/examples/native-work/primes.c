/* An addon with one function: countPrimes(limit) resolves to how many there are
 * below the limit, counted on Node's thread pool. */
#include <hitrace/napi.h> /* all it takes for the id to reach that thread */
#include <node_api.h>
#include <stdlib.h>

struct job {
  napi_async_work work;
  napi_deferred deferred;
  uint32_t limit;
  uint32_t count;
};

static bool is_prime(uint32_t number) {
  for (uint32_t factor = 2; factor <= number / factor; factor++) {
    if (number % factor == 0) return false;
  }
  return true;
}

static void execute(napi_env env, void *data) {
  (void)env;
  struct job *job = data;
  /* The task id is the limit, by which the demo tells whose slice this is. */
  OH_HiTrace_StartAsyncTrace("count in C", (int32_t)job->limit);
  for (uint32_t number = 2; number < job->limit; number++) {
    job->count += is_prime(number);
  }
  OH_HiTrace_FinishAsyncTrace("count in C", (int32_t)job->limit);
}

static void complete(napi_env env, napi_status status, void *data) {
  (void)status;
  struct job *job = data;
  napi_value count = NULL;
  napi_create_uint32(env, job->count, &count);
  napi_resolve_deferred(env, job->deferred, count);
  napi_delete_async_work(env, job->work);
  free(job);
}

static napi_value count_primes(napi_env env, napi_callback_info info) {
  size_t argument_count = 1;
  napi_value limit = NULL;
  napi_value name = NULL;
  napi_value promise = NULL;
  struct job *job = calloc(1, sizeof *job);
  if (job == NULL) abort();
  napi_get_cb_info(env, info, &argument_count, &limit, NULL, NULL);
  napi_get_value_uint32(env, limit, &job->limit);
  napi_create_promise(env, &job->deferred, &promise);
  napi_create_string_utf8(env, "countPrimes", NAPI_AUTO_LENGTH, &name);
  napi_create_async_work(env, NULL, name, execute, complete, job, &job->work);
  napi_queue_async_work(env, job->work);
  return promise;
}

NAPI_MODULE_INIT() {
  napi_value function = NULL;
  napi_create_function(env, NULL, 0, count_primes, NULL, &function);
  napi_set_named_property(env, exports, "countPrimes", function);
  return exports;
}

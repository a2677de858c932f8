/* The wrappers that an addon's Node-API imports are pointed at.
 *
 * They are in the core so that addons with <hitrace/napi.h> and patched ones
 * share them. The core still builds and runs without Node: this restates the
 * little of Node-API's stable ABI that they need, with every handle a void *.
 *
 * Node's handles, contexts and data reach the addon unchanged, and a handle
 * that we did not see being made is passed through. So it is safe for only some
 * of the calls on one handle to come here.
 */
#ifndef HITRACE_CORE_NAPI_WRAPPERS_H
#define HITRACE_CORE_NAPI_WRAPPERS_H

#include <stddef.h>

enum { HITRACE__NAPI_OK = 0 };

typedef void hitrace__napi_execute(void *env, void *data);
typedef void hitrace__napi_complete(void *env, int status, void *data);
typedef void hitrace__napi_finalize(void *env, void *data, void *hint);
typedef void hitrace__napi_call_js(void *env, void *function, void *context,
                                   void *data);

typedef int hitrace__napi_create_work(void *env, void *resource, void *name,
                                      hitrace__napi_execute *execute,
                                      hitrace__napi_complete *complete,
                                      void *data, void **result);
typedef int hitrace__napi_use_work(void *env, void *handle);
typedef int hitrace__napi_create_threadsafe(
    void *env, void *function, void *resource, void *name, size_t queue_limit,
    size_t thread_count, void *finalize_data, hitrace__napi_finalize *finalize,
    void *context, hitrace__napi_call_js *call_js, void **result);
typedef int hitrace__napi_call_threadsafe(void *handle, void *data, int mode);

typedef int hitrace__napi_get_cb_info(void *env, void *info, size_t *count,
                                      void **arguments, void **receiver,
                                      void **data);
typedef int hitrace__napi_call_function(void *env, void *receiver,
                                        void *function, size_t count,
                                        void *const *arguments, void **result);
typedef int hitrace__napi_make_callback(void *env, void *async_context,
                                        void *receiver, void *function,
                                        size_t count, void *const *arguments,
                                        void **result);

/* Node's own functions. Set before any import is redirected. */
extern struct hitrace__napi {
  hitrace__napi_create_work *create_async_work;
  hitrace__napi_use_work *queue_async_work;
  hitrace__napi_use_work *cancel_async_work;
  hitrace__napi_use_work *delete_async_work;
  hitrace__napi_create_threadsafe *create_threadsafe_function;
  hitrace__napi_call_threadsafe *call_threadsafe_function;
  int (*get_value_string_utf8)(void *env, void *value, char *buffer,
                               size_t room, size_t *size);
  int (*get_undefined)(void *env, void **result);
  hitrace__napi_call_function *call_function;
  hitrace__napi_make_callback *make_callback;
  hitrace__napi_get_cb_info *get_cb_info;
} hitrace__napi;

hitrace__napi_create_work hitrace__create_async_work;
hitrace__napi_use_work hitrace__queue_async_work;
hitrace__napi_use_work hitrace__cancel_async_work;
hitrace__napi_use_work hitrace__delete_async_work;
hitrace__napi_create_threadsafe hitrace__create_threadsafe_function;
hitrace__napi_call_threadsafe hitrace__call_threadsafe_function;
/* These only watch: see queues.h. */
hitrace__napi_get_cb_info hitrace__get_cb_info;
hitrace__napi_call_function hitrace__call_function;
hitrace__napi_make_callback hitrace__make_callback;

#endif

/* The functions of V8, Node and libuv that watching needs. They are looked up
 * by name, so one binary serves every Node. Any of them can be NULL. */
#ifndef HITRACE_CORE_RUNTIME_H
#define HITRACE_CORE_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>

/* A method takes its object first. A v8::Local is passed as a pointer, and is
 * also what a napi_value is. */
typedef void hitrace__gc_callback(void *isolate, int type, int flags,
                                  void *data);
typedef void hitrace__oom_handler(const char *location, const void *details);

struct hitrace__v8_location {
  int line, column; /* from 0 */
};

struct hitrace__runtime {
  void *(*current_isolate)(void);
  void (*request_interrupt)(void *isolate,
                            void (*callback)(void *isolate, void *data),
                            void *data);
  double (*async_id)(void *isolate);

  /* Whether the next nine are all there. */
  bool has_stacks;
  int (*open_scope)(void *env, void **scope);
  int (*close_scope)(void *env, void *scope);
  int (*read_string)(void *env, void *value, char *out, size_t room,
                     size_t *size);
  void *(*current_stack)(void *isolate, int limit, int options);
  int (*frame_count)(void *stack);
  void *(*frame_at)(void *stack, void *isolate, unsigned index);
  void *(*function_name)(void *frame);
  void *(*script_name)(void *frame);
  struct hitrace__v8_location (*location)(void *frame);

  /* The same for these four. */
  bool has_gc;
  void (*add_gc_prologue)(void *isolate, hitrace__gc_callback *callback,
                          void *data, int types);
  void (*add_gc_epilogue)(void *isolate, hitrace__gc_callback *callback,
                          void *data, int types);
  void (*remove_gc_prologue)(void *isolate, hitrace__gc_callback *callback,
                             void *data);
  void (*remove_gc_epilogue)(void *isolate, hitrace__gc_callback *callback,
                             void *data);

  /* And these six, of Node-API. */
  bool has_work;
  int (*make_string)(void *env, const char *text, size_t size, void **out);
  int (*compare)(void *env, void *a, void *b, bool *is_equal);
  int (*create_work)(void *env, void *resource, void *name,
                     void (*run)(void *env, void *data),
                     void (*finish)(void *env, int status, void *data),
                     void *data, void **out);
  int (*queue_work)(void *env, void *work);
  int (*cancel_work)(void *env, void *work);
  int (*delete_work)(void *env, void *work);

  void (*heap_statistics)(void *isolate, size_t *out);
  int (*resident_bytes)(size_t *out);

  void (*set_oom_handler)(void *isolate, hitrace__oom_handler *handler);
  hitrace__oom_handler *node_oom_handler;
  bool (*handle_wasm_trap)(int signal, void *info, void *context);

  int (*event_loop)(void *env, void **loop);
  int (*poll_descriptor)(const void *loop);
};

/* All NULL until hitrace__runtime_find() has returned. */
extern __attribute__((
    visibility("hidden"))) struct hitrace__runtime hitrace__runtime;

void hitrace__runtime_find(void);

#endif

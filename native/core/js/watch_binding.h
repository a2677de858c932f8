/* The binding named "watch": stalls, samples, libuv's threads and deaths. */
#ifndef HITRACE_CORE_WATCH_BINDING_H
#define HITRACE_CORE_WATCH_BINDING_H

#include "common/text.h"
#include "core/watch/watch.h"

struct hitrace__pool_job;

/* A place in a script. Lines and columns count from 1. */
struct hitrace__js_place {
  struct hitrace__text script;
  uint32_t line, column;
};

/* All of these are about the calling thread. */
struct hitrace__watch_binding {
  /* Returns whether it watches for stalls. */
  bool (*start)(const struct hitrace__watch_options *options);
  void (*stop)(void);
  void (*set_idle)(bool is_idle);
  bool (*next_place)(struct hitrace__js_place *place);
  void (*record_place)(struct hitrace__js_place generated,
                       struct hitrace__js_place original);
  /* See core/watch/pool.h. `work` is a hitrace__pool_work. */
  struct hitrace__pool_job *(*pool_enter)(struct hitrace__text name, int work);
  void (*pool_leave)(struct hitrace__pool_job *job);
  /* See core/watch/death/death.h. */
  void (*watch_deaths)(void);
  void (*note_uncaught)(struct hitrace__text error, struct hitrace__text stack,
                        bool is_unhandled);
  void (*note_caller)(void *env, const char *own_folder, int status);
};
extern const struct hitrace__watch_binding hitrace__watch_table;

#endif

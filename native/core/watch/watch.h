/* Watching the calling thread's event loop. */
#ifndef HITRACE_CORE_WATCH_H
#define HITRACE_CORE_WATCH_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/epoll.h>

/* Calls JS at the first recorded turn, and when there are places to look up in
 * source maps. */
struct hitrace__mapper {
  void (*wake)(struct hitrace__mapper *mapper);
};

struct hitrace__watch_options {
  void *env; /* a napi_env */
  uint32_t worker;
  const char *own_folder;
  struct hitrace__mapper *mapper;
};

/* Whether the settings ask for stalls, and for stalls or samples. */
bool hitrace__wants_stalls(void);
bool hitrace__wants_watching(void);

/* The loop's polls must already go through hitrace__poll(). */
void hitrace__watch_start(const struct hitrace__watch_options *options);
void hitrace__watch_stop(void);

/* Stands in for epoll_pwait(), and so sees each turn begin and end. */
int hitrace__poll(int descriptor, struct epoll_event *events, int room,
                  int timeout_ms, const sigset_t *signals);

/* For a thread that waits for work somewhere else than in its loop. */
void hitrace__watch_set_idle(bool is_idle);

#endif

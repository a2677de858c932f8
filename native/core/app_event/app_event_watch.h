/* What watchers get, on whichever thread they are: each stored event, and the
 * custom parameters. See the binding in app_event.h. */
#ifndef HITRACE_CORE_APP_EVENT_WATCH_H
#define HITRACE_CORE_APP_EVENT_WATCH_H

#include <hitrace/hitrace.h>

#include "common/text.h"

/* A key, and its value as JSON. */
struct hitrace__app_event_param {
  const char *key;
  const char *json;
};

/* An event that has been stored, or news that the data was cleared. */
struct hitrace__app_event_notice {
  struct hitrace__app_event_notice *next;
  hitrace_context context;
  /* Counts the process's submissions from 1. Is 0 for news of a clearing. */
  uint64_t sequence;
  size_t size;
  char line[1];
};

/* The notices that one JS thread has yet to take. Zero it, and set `wake`. */
struct hitrace__app_event_inbox {
  /* Runs on any thread, under a lock, when the inbox stops being empty. */
  void (*wake)(struct hitrace__app_event_inbox *inbox);
  struct hitrace__app_event_inbox *next;
  struct hitrace__app_event_notice *oldest;
  struct hitrace__app_event_notice *newest;
  size_t size;
};

void hitrace__inbox_open(struct hitrace__app_event_inbox *inbox);
void hitrace__inbox_close(struct hitrace__app_event_inbox *inbox);
struct hitrace__app_event_notice *hitrace__inbox_take(
    struct hitrace__app_event_inbox *inbox);
/* Puts a copy in every inbox. */
void hitrace__inboxes_post(uint64_t sequence, const hitrace_context *context,
                           struct hitrace__text line);

int hitrace__custom_params_set(const char *domain, const char *name,
                               const struct hitrace__app_event_param *params,
                               size_t count);
void hitrace__custom_params_visit(
    const char *domain, const char *name,
    void (*visit)(const struct hitrace__app_event_param *, void *), void *data);
void hitrace__custom_params_clear(void);

#endif

/* App events: one line of JSON each, stored in the order they were submitted.
 * Only Node uses them, so nothing here has to work after a fork. */
#ifndef HITRACE_CORE_APP_EVENT_H
#define HITRACE_CORE_APP_EVENT_H

#include <hitrace/hitrace.h>

#include "core/app_event/app_event_watch.h"

struct hitrace__app_event;

/* The caller has checked these, so none needs an escape. */
struct hitrace__app_event_info {
  const char *domain;
  const char *name;
  uint32_t type;
  /* A JSON object. */
  struct hitrace__text params;
};

/* The binding named "app event". Failures are negative errno values. */
struct hitrace__app_event_binding {
  /* Takes the time, the thread and its id, records the event, and queues it.
   * Fails with -EDESTADDRREQ if the environment names no directory. */
  int (*submit)(const struct hitrace__app_event_info *info,
                struct hitrace__app_event **out);
  /* Returns once `event` and all before it have been stored or have failed.
   * It blocks, so it is for a pool thread. Call it once for each event. */
  int (*store)(struct hitrace__app_event *event);
  const char *(*dir_of)(const struct hitrace__app_event *event);
  void (*release)(struct hitrace__app_event *event);
  uint64_t (*last_sequence)(void);

  void (*set_disabled)(bool is_disabled);
  bool (*is_disabled)(void);
  void (*set_quota)(uint64_t size);
  int (*clear)(void);

  /* `name` is empty for the whole domain. Changes nothing if it fails, as it
   * does with -E2BIG when the pair would have more than 64 keys. */
  int (*set_params)(const char *domain, const char *name,
                    const struct hitrace__app_event_param *params,
                    size_t count);
  /* Calls `visit` under a lock: with the domain's values, then the name's. */
  void (*visit_params)(const char *domain, const char *name,
                       void (*visit)(const struct hitrace__app_event_param *,
                                     void *data),
                       void *data);

  void (*open_inbox)(struct hitrace__app_event_inbox *inbox);
  void (*close_inbox)(struct hitrace__app_event_inbox *inbox);
  /* The oldest notice, for the caller to free(), or NULL. */
  struct hitrace__app_event_notice *(*take_notice)(
      struct hitrace__app_event_inbox *inbox);
};
extern const struct hitrace__app_event_binding hitrace__app_event_table;

#endif

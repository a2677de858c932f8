/* What watchers get, on whichever thread they are: each stored event, and the
 * custom parameters. See the binding in app_event.h. */
#ifndef HITRACE_CORE_APP_EVENT_WATCH_H
#define HITRACE_CORE_APP_EVENT_WATCH_H

#include "core/app_event/app_event.h"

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

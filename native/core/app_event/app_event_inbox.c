#include <stdlib.h>

#include "core/app_event/app_event_watch.h"
#include "core/base/warn.h"
#include "core/os/os.h"

enum { MAX_INBOX_SIZE = 64 * 1024 * 1024 };

static struct hitrace__lock lock = HITRACE__LOCK_INIT;
static struct hitrace__app_event_inbox *inboxes;
static bool has_warned;

void hitrace__inbox_open(struct hitrace__app_event_inbox *inbox) {
  hitrace__lock(&lock);
  inbox->next = inboxes;
  inboxes = inbox;
  hitrace__unlock(&lock);
}

void hitrace__inbox_close(struct hitrace__app_event_inbox *inbox) {
  hitrace__lock(&lock);
  struct hitrace__app_event_inbox **link = &inboxes;
  while (*link != inbox) link = &(*link)->next;
  *link = inbox->next;
  hitrace__unlock(&lock);
  while (inbox->oldest != NULL) free(hitrace__inbox_take(inbox));
}

struct hitrace__app_event_notice *hitrace__inbox_take(
    struct hitrace__app_event_inbox *inbox) {
  hitrace__lock(&lock);
  struct hitrace__app_event_notice *notice = inbox->oldest;
  if (notice != NULL) {
    inbox->oldest = notice->next;
    inbox->size -= notice->size;
  }
  hitrace__unlock(&lock);
  return notice;
}

static bool post(struct hitrace__app_event_inbox *inbox,
                 const struct hitrace__app_event_notice *head,
                 const char *line) {
  if (head->size != 0 && inbox->size >= MAX_INBOX_SIZE) return false;
  struct hitrace__app_event_notice *notice = malloc(sizeof *head + head->size);
  if (notice == NULL) return false;
  *notice = *head;
  memcpy((char *)notice + offsetof(struct hitrace__app_event_notice, line),
         line, head->size);

  const bool was_empty = inbox->oldest == NULL;
  *(was_empty ? &inbox->oldest : &inbox->newest->next) = notice;
  inbox->newest = notice;
  inbox->size += notice->size;
  if (was_empty) inbox->wake(inbox);
  return true;
}

void hitrace__inboxes_post(uint64_t sequence, const hitrace_context *context,
                           struct hitrace__text line) {
  const struct hitrace__app_event_notice head = {
      .context = *context, .sequence = sequence, .size = line.size};
  hitrace__lock(&lock);
  for (struct hitrace__app_event_inbox *inbox = inboxes; inbox != NULL;
       inbox = inbox->next) {
    if (post(inbox, &head, line.data) || has_warned) continue;
    has_warned = true;
    hitrace__warn("hiAppEvent: a busy thread's watchers are missing events");
  }
  hitrace__unlock(&lock);
}

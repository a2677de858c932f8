/* Locks, and the lines for stderr that wait until a thread holds none. */
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "core/os/os.h"

enum { MAX_UNSAID = 8, LAST_WAIT_MS = 100 };
enum line_state { EMPTY, IN_USE, UNSAID };

static struct line {
  _Atomic int state;
  size_t size;
  char text[PIPE_BUF];
} lines[MAX_UNSAID];
static _Atomic int unsaid_count;
static _Thread_local int locks_held;

static bool claim(struct line *line, int state) {
  return atomic_compare_exchange_strong(&line->state, &state, IN_USE);
}

static void say_unsaid(int wait_ms) {
  if (unsaid_count == 0 || locks_held != 0) return;
  const int saved_errno = errno;
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  for (struct line *line = lines; line < lines + MAX_UNSAID; line++) {
    if (line->state != UNSAID) continue;
    struct pollfd room = {.fd = STDERR_FILENO, .events = POLLOUT};
    if (poll(&room, 1, wait_ms) == 0) break;
    if (!claim(line, UNSAID)) continue;
    unsaid_count--;
    hitrace__os_write(STDERR_FILENO, line->text, line->size);
    line->state = EMPTY;
  }
  pthread_setcancelstate(cancel_state, NULL);
  errno = saved_errno;
}

void hitrace__os_say(const char *line, size_t size) {
  for (struct line *kept = lines; kept < lines + MAX_UNSAID; kept++) {
    if (!claim(kept, EMPTY)) continue;
    memcpy(kept->text, line, size);
    kept->size = size;
    kept->state = UNSAID;
    unsaid_count++;
    break;
  }
  say_unsaid(0);
}

void hitrace__os_say_last(void) { say_unsaid(LAST_WAIT_MS); }

void hitrace__os_stay_silent(void) { locks_held++; }

void hitrace__os_forget_unsaid(void) {
  for (size_t at = 0; at < MAX_UNSAID; at++) {
    /* A store to each would copy pages that the parent never touched. */
    if (lines[at].state != EMPTY) lines[at].state = EMPTY;
  }
  unsaid_count = 0;
}

void hitrace__lock(struct hitrace__lock *lock) {
  const int saved_errno = errno;
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  pthread_mutex_lock(&lock->mutex);
  locks_held++;
  lock->cancel_state = cancel_state;
  lock->saved_errno = saved_errno;
}

void hitrace__unlock(struct hitrace__lock *lock) {
  const int cancel_state = lock->cancel_state;
  const int saved_errno = lock->saved_errno;
  locks_held--;
  pthread_mutex_unlock(&lock->mutex);
  say_unsaid(0);
  pthread_setcancelstate(cancel_state, NULL);
  errno = saved_errno;
}

#include "core/capture/listeners.h"

#include "core/os/os.h"

enum { SLOT_COUNT = 10 };

struct slot {
  struct hitrace__audience *audience; /* NULL while the slot is free */
  OH_HiTrace_TraceEventListener callback;
  uint64_t next_change;
};

static struct hitrace__lock lock = HITRACE__LOCK_INIT;
static struct slot slots[SLOT_COUNT];
/* Odd while tracing is on. States alternate, so a count is a whole queue. */
static uint64_t change_count;

static bool has_c_thread;
static void wake_c_thread(struct hitrace__audience *audience);
static struct hitrace__audience c_audience = {wake_c_thread};

static int take_news(struct slot *slot, struct hitrace__audience *audience) {
  if (slot->audience != audience || slot->next_change > change_count) return -1;
  return (int)(slot->next_change++ % 2);
}

/* Ends when it has nothing to say, so that it never keeps the process alive. */
static void *call_c_listeners(void *unused) {
  hitrace__lock(&lock);
  for (bool had_news = true; had_news;) {
    had_news = false;
    for (struct slot *slot = slots; slot < slots + SLOT_COUNT; slot++) {
      const int state = take_news(slot, &c_audience);
      if (state < 0) continue;
      const OH_HiTrace_TraceEventListener callback = slot->callback;
      had_news = true;
      hitrace__unlock(&lock);
      callback(state);
      hitrace__lock(&lock);
    }
  }
  has_c_thread = false;
  hitrace__unlock(&lock);
  return unused;
}

static void wake_c_thread(struct hitrace__audience *audience) {
  (void)audience;
  if (has_c_thread) return;
  has_c_thread = hitrace__os_start_thread(call_c_listeners, "hitrace") == 0;
}

static int32_t add(struct hitrace__audience *audience,
                   OH_HiTrace_TraceEventListener callback) {
  hitrace__lock(&lock);
  int32_t index = 0;
  while (index < SLOT_COUNT && slots[index].audience != NULL) index++;
  if (index < SLOT_COUNT) {
    slots[index] = (struct slot){audience, callback, change_count};
    audience->wake(audience);
  }
  hitrace__unlock(&lock);
  return index < SLOT_COUNT ? index : -1;
}

int32_t hitrace__listeners_add(struct hitrace__audience *audience) {
  return add(audience, NULL);
}

int32_t hitrace__listeners_add_callback(
    OH_HiTrace_TraceEventListener callback) {
  return add(&c_audience, callback);
}

int32_t OH_HiTrace_UnregisterTraceListener(int32_t index) {
  if (index < 0 || index >= SLOT_COUNT) return -2;
  hitrace__lock(&lock);
  const bool was_taken = slots[index].audience != NULL;
  slots[index].audience = NULL;
  hitrace__unlock(&lock);
  return was_taken ? 0 : -1;
}

int hitrace__listeners_next(struct hitrace__audience *audience, int32_t index) {
  if (index < 0 || index >= SLOT_COUNT) return -1;
  hitrace__lock(&lock);
  const int state = take_news(&slots[index], audience);
  hitrace__unlock(&lock);
  return state;
}

void hitrace__listeners_dismiss(struct hitrace__audience *audience) {
  hitrace__lock(&lock);
  for (struct slot *slot = slots; slot < slots + SLOT_COUNT; slot++) {
    if (slot->audience == audience) slot->audience = NULL;
  }
  hitrace__unlock(&lock);
}

void hitrace__listeners_notify(bool is_on) {
  hitrace__lock(&lock);
  if (change_count % 2 != is_on) {
    change_count++;
    for (struct slot *slot = slots; slot < slots + SLOT_COUNT; slot++) {
      if (slot->audience != NULL) slot->audience->wake(slot->audience);
    }
  }
  hitrace__unlock(&lock);
}

void hitrace__listeners_before_fork(void) { hitrace__lock(&lock); }

void hitrace__listeners_after_fork(bool in_child) {
  if (in_child) {
    /* No other thread came along. The next news starts ours again. */
    has_c_thread = false;
    for (struct slot *slot = slots; slot < slots + SLOT_COUNT; slot++) {
      if (slot->audience != &c_audience) slot->audience = NULL;
    }
  }
  hitrace__unlock(&lock);
}

/* One watched event loop. A turn is the time from one poll to the next.
 * docs/internals/watcher.md explains how the parts work together. */
#ifndef HITRACE_CORE_LOOP_H
#define HITRACE_CORE_LOOP_H

#include "core/os/os.h"
#include "core/watch/hold.h"
#include "core/watch/places.h"
#include "core/watch/vitals.h"

struct hitrace__loop {
  /* These do not change. */
  struct hitrace__js_thread js;
  const struct hitrace__thread *thread;
  int poll_descriptor;
  struct hitrace__mapper *mapper;
  /* How often a long turn is looked at, and a busy loop sampled. 0 for never.
   */
  uint64_t period_ns, sample_period_ns;
  uint64_t first_turn;

  /* Only the loop's thread changes these. */
  _Atomic uint64_t busy_since_ns; /* 0 while it waits */
  _Atomic uint64_t idle_since_ns;
  _Atomic uint64_t gc_before_turn_ns;
  /* Polls until all that a stall kept waiting has run. */
  uint32_t polls_behind;
  struct hitrace__vitals vitals;
  struct hitrace__places places;
  uint64_t next_mapping_ns;
  struct hitrace__js_stack stack;

  /* The rest belongs to hitrace__watch_lock. */
  struct hitrace__loop *next;
  /* The `busy_since_ns` of the turn that `time` and `hold` are about. */
  uint64_t turn;
  uint64_t away_before_turn_ns;
  uint64_t next_look_ns;
  /* When the watcher means to wake. */
  uint64_t due_ns;
  /* V8 still owes us an interrupt, which may have been for an earlier turn. */
  bool is_owed;
  struct {
    uint64_t turn; /* 0 if there is no question */
    struct hitrace__mark mark;
    uint64_t cpu_ns;
    uintptr_t frame; /* in which V8 carried the context; only to compare */
    bool wants_sample;
  } question;
  struct hitrace__own_time time;
  struct hitrace__hold hold;
};

/* Taken before the recorder's lock. */
extern __attribute__((
    visibility("hidden"))) struct hitrace__lock hitrace__watch_lock;
/* The calling thread's, or NULL. */
extern __attribute__((visibility(
    "hidden"))) _Thread_local struct hitrace__loop *hitrace__this_loop;

/* For the watcher, which holds the lock. Interrupts the loop if it is time to,
 * and returns when to call again, or 0 if the loop is asleep. */
uint64_t hitrace__loop_look(struct hitrace__loop *loop, uint64_t now_ns,
                            bool wants_sample);

/* On the loop's thread. Returns whether the kernel ran it for nearly all of the
 * turn, as far as we know. */
bool hitrace__loop_end_turn(struct hitrace__loop *loop, uint64_t turn,
                            uint64_t now_ns, bool is_last);

/* For a thread that is dying in mid-turn: records the function that it was last
 * seen in as an EXIT, if that was in the same turn and chain. */
void hitrace__loop_last_words(void);

#endif

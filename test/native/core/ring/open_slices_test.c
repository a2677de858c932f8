/* Threads begin, annotate and end slices at random while a ring turns. Shared
 * memory says which are open, and each slice has a chain of its own. */
#include <hitrace/hitrace.h>
#include <hitrace/slice.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/os/os.h"
#include "support/stream.h"
#include "support/trial.h"

enum {
  THREADS = 3,
  RING_KB = 512,
  MAX_SLICES = 1 << 22,
  SLOTS = 48,
  HUNG_SLOTS = 8,
  MAX_DEPTH = 12
};
/* Threads' clocks agree far better than this. */
enum { LEAST_NS = 20000 };
/* ENDED has the number of reads so far added to it. */
enum fate { UNUSED, BEGINNING, OPEN, ENDING, ENDED };

static struct truth {
  _Atomic uint32_t slice_count, reads;
  _Atomic bool must_stop;
  struct {
    _Atomic uint16_t fate;
    _Atomic uint16_t step; /* the attribute's latest value */
  } slices[MAX_SLICES];
} * truth;

/* An async slice that any thread may annotate or end. */
static struct slot {
  atomic_flag is_taken;
  uint32_t number;
  uint64_t touched_ns;
  hitrace_slice slice;
} slots[SLOTS];

static void enter(uint32_t number) {
  HiTraceId id = {0};
  OH_HiTrace_SetChainId(&id, number);
  OH_HiTrace_SetId(&id);
}

static uint32_t start_slice(void) {
  const uint32_t number = ++truth->slice_count;
  REQUIRE(number < MAX_SLICES);
  truth->slices[number].fate = BEGINNING;
  enter(number);
  return number;
}

static void start_ending(uint32_t number) {
  truth->slices[number].fate = ENDING;
  enter(number);
}

static void note_end(uint32_t number) {
  truth->slices[number].fate = (uint16_t)(ENDED + truth->reads);
}

static uint32_t begin_sync(void) {
  const uint32_t number = start_slice();
  char args[16];
  (void)snprintf(args, sizeof args, "%" PRIu32, number);
  OH_HiTrace_StartTraceEx(HITRACE_LEVEL_COMMERCIAL, "sync",
                          number % 2 ? args : NULL);
  truth->slices[number].fate = OPEN;
  return number;
}

/* Odd slots use markers, and even ones slices that can be annotated. */
static void use_slot(struct slot *slot) {
  const bool is_marker = (slot - slots) % 2 != 0;
  const bool is_hung = slot - slots < HUNG_SLOTS;
  if (slot->number == 0) {
    slot->number = start_slice();
    if (is_marker) {
      OH_HiTrace_StartAsyncTrace("marker", (int32_t)slot->number);
    } else {
      slot->slice = hitrace_slice_begin("held");
    }
    truth->slices[slot->number].fate = OPEN;
  } else if (!is_hung && random_below(1 << (slot - slots) % 10) == 0) {
    start_ending(slot->number);
    if (is_marker) {
      OH_HiTrace_FinishAsyncTrace("marker", (int32_t)slot->number);
    } else {
      hitrace_slice_end(&slot->slice);
    }
    note_end(slot->number);
    slot->number = 0;
  } else if (!is_marker) {
    hitrace_slice_set_int(&slot->slice, "step",
                          (uint16_t)(truth->slices[slot->number].step + 1));
    truth->slices[slot->number].step++;
  }
}

static void *work(void *unused) {
  uint32_t stack[MAX_DEPTH] = {begin_sync()};
  for (uint32_t depth = 1; !truth->must_stop;) {
    struct slot *slot = &slots[random_below(SLOTS)];
    if (!atomic_flag_test_and_set(&slot->is_taken)) {
      if (hitrace__os_boot_ns() - slot->touched_ns > LEAST_NS) {
        use_slot(slot);
        slot->touched_ns = hitrace__os_boot_ns();
      }
      atomic_flag_clear(&slot->is_taken);
    }
    if (random_below(MAX_DEPTH - 1) + 1 >= depth && depth < MAX_DEPTH) {
      stack[depth++] = begin_sync();
    } else {
      start_ending(stack[--depth]);
      OH_HiTrace_FinishTrace();
      note_end(stack[depth]);
    }
    /* Long enough, now and then, for its chunk to be taken away. */
    if (random_below(20000) == 0) nap_up_to(8000);
  }
  return unused;
}

struct findings {
  uint32_t open, hung, older_than_ring;
  bool has_turned;
};

static void check_open(const struct hitrace__slice *slice, bool is_dead,
                       uint32_t reads) {
  const uint32_t number = (uint32_t)slice->begin.id.chain;
  const uint32_t fate = truth->slices[number].fate;
  REQUIRE(fate != UNUSED && fate < ENDED + (is_dead ? 0 : UINT16_MAX));
  REQUIRE(fate < ENDED || fate - ENDED >= reads);
  if (!slice->async && number % 2) {
    char args[16];
    (void)snprintf(args, sizeof args, "%" PRIu32, number);
    REQUIRE(hitrace__text_equal(hitrace__event_details(&slice->begin).args,
                                hitrace__text_of(args)));
  }
  if (!is_dead) return;
  const int64_t step = hitrace__slice_attribute(slice, "step").integer;
  REQUIRE((uint16_t)(step - truth->slices[number].step) <= 1);
}

/* No slice may be closed by another's end, or be open once it has ended. */
static struct findings check(const char *const *paths, size_t count,
                             bool is_dead, uint32_t reads) {
  struct findings found = {0};
  struct hitrace__reader *reader = hitrace__reader_open(paths, count, NULL);
  REQUIRE(reader != NULL);
  uint64_t oldest_chunk = UINT64_MAX;
  for (const struct hitrace__event *event;
       (event = hitrace__reader_next(reader)) != NULL;) {
    /* A sync end is never kept, so its chunk is still there. */
    if (event->type == HITRACE__READ_END && event->sequence < oldest_chunk)
      oldest_chunk = event->sequence;
    if (!hitrace__closes_slice(event)) continue;
    const struct hitrace__slice *slice = event->slice;
    if (slice->outcome == HITRACE__OUTCOME_ENDED) {
      REQUIRE(event->id.chain == slice->begin.id.chain);
    } else if (slice->outcome == HITRACE__OUTCOME_END_LOST) {
      REQUIRE(!is_dead);
    } else {
      check_open(slice, is_dead, reads);
      found.open += truth->slices[slice->begin.id.chain].fate == OPEN;
      found.hung += !slice->async && slice->depth == 0;
      found.older_than_ring += slice->begin.sequence < oldest_chunk;
    }
  }
  REQUIRE(hitrace__reader_overview(reader).problem_count == 0);
  found.has_turned = hitrace__reader_source(reader, 0)->overwritten != 0;
  hitrace__reader_close(reader);
  return found;
}

static uint32_t count_open(void) {
  uint32_t count = 0;
  for (uint32_t number = 1; number <= truth->slice_count; number++)
    count += truth->slices[number].fate == OPEN;
  return count;
}

static void forget_truth(void) {
  if (truth != NULL) munmap(truth, sizeof *truth);
  truth = mmap(NULL, sizeof *truth, PROT_READ | PROT_WRITE,
               MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  assert_true(truth != MAP_FAILED);
}

static void start_work(pthread_t threads[THREADS]) {
  REQUIRE(hitrace_recorder_start(scratch("ring").text, HITRACE_MODE_RING,
                                 RING_KB) == 0);
  for (int index = 0; index < THREADS; index++)
    threads[index] = start_thread(work, NULL);
}

static void await_slices(uint32_t count) {
  for (const uint32_t goal = truth->slice_count + count;
       truth->slice_count < goal;)
    usleep(100);
}

static uint32_t lifetime;

static void work_until_killed(void) {
  pthread_t threads[THREADS];
  start_work(threads);
  await_slices(lifetime);
  (void)raise(SIGKILL);
}

static void a_kill_leaves_exactly_the_open_slices(void **state) {
  (void)state;
  uint64_t open = 0;
  uint64_t older = 0;
  const int kills = rounds(6, 1000);
  for (int kill = 0; kill < kills; kill++) {
    forget_truth();
    lifetime = 15000 + random_below(60000);
    const struct ending ending = run_apart(work_until_killed);
    assert_string_equal(ending.messages, "");
    const struct path dir = scratch("ring");
    const struct findings found = check((const char *[]){dir.text}, 1, true, 0);
    assert_true(found.has_turned);
    assert_int_equal(found.open, count_open());
    open += found.open;
    older += found.older_than_ring;
    remove_tree(dir.text);
  }
  assert_true(older >= (uint64_t)kills);
  report("Kills with open slices",
         "%d in a turning ring; all %" PRIu64 " open slices found, %" PRIu64
         " of them older than the ring",
         kills, open, older);
}

static void read_while_working(void) {
  pthread_t threads[THREADS];
  start_work(threads);
  await_slices(30000);
  const struct path dir = scratch("ring");
  const struct path copies[] = {scratch("a"), scratch("b"), scratch("c")};
  int whole = 0;
  while (truth->slice_count < MAX_SLICES / 2 && (whole < rounds(5, 200))) {
    whole += check((const char *[]){dir.text}, 1, false, ++truth->reads).hung ==
             THREADS;
  }
  REQUIRE(whole > 0);

  /* The first two overlap, as a rule, and the ring laps the third. */
  const uint32_t reads = ++truth->reads;
  for (int index = 0; index < 3; index++) {
    await_slices(index == 2 ? 30000 : 2000);
    REQUIRE(hitrace_recorder_snapshot(copies[index].text) == 0);
  }
  truth->must_stop = true;
  for (int index = 0; index < THREADS; index++)
    pthread_join(threads[index], NULL);
  hitrace_recorder_stop();
  const char *const paths[] = {copies[1].text, copies[2].text, copies[0].text,
                               dir.text};
  REQUIRE(check(paths, 3, false, reads).hung == THREADS);
  REQUIRE(check(paths, 4, false, ++truth->reads).open == count_open());
}

static void a_live_ring_and_its_snapshots_show_no_false_slice(void **state) {
  (void)state;
  for (int round = 0; round < rounds(1, 20); round++) {
    forget_truth();
    assert_goes_on(read_while_working, NULL);
    for (const char *name = "ring\0a\0b\0c\0"; *name != '\0';
         name += strlen(name) + 1) {
      remove_tree(scratch(name).text);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TRIAL(a_kill_leaves_exactly_the_open_slices),
      TRIAL(a_live_ring_and_its_snapshots_show_no_false_slice)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}

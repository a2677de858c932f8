#include "reader/report/text/thread_keys.h"

#include <stdlib.h>

#include "reader/report/kept.h"
#include "reader/report/text/sections.h"

enum { LETTERS = 26 };

struct process_place {
  uint32_t number; /* from 1 */
  uint32_t other_threads;
};

struct place {
  const struct hitrace__thread *thread;
  const char *key;
  uint64_t order;
};

const struct hitrace__thread *hitrace__row_thread(
    const struct hitrace__row *row) {
  const struct hitrace__event *event = hitrace__row_event(row);
  return event->slice != NULL ? event->slice->begin.thread : event->thread;
}

const char *hitrace__thread_key(const struct hitrace__thread_keys *places,
                                const struct hitrace__thread *thread) {
  const char **key =
      hitrace__map_get(&places->keys, thread->process->index, thread->tid);
  return key != NULL ? *key : "";
}

static bool add_place(struct hitrace__thread_keys *places,
                      const struct hitrace__thread *thread) {
  struct hitrace__terminal *terminal = places->terminal;
  const uint32_t index = thread->process->index;
  struct process_place *process =
      hitrace__map_put(&places->processes, index, 0);
  struct place *place =
      process != NULL ? hitrace__array_push(&places->threads, sizeof *place)
                      : NULL;
  if (place == NULL) return false;
  if (process->number == 0) process->number = (uint32_t)places->processes.count;
  const uint32_t other =
      thread->tid != thread->process->pid ? ++process->other_threads : 0;
  const char *letter =
      process->number <= LETTERS
          ? hitrace__phrase(terminal, "%c", 'A' + process->number - 1)
          : hitrace__phrase(terminal, "%u.", process->number);
  *place =
      (struct place){thread, hitrace__phrase(terminal, "%s%.0u", letter, other),
                     (uint64_t)process->number << 32 | other};
  const struct place *first = places->threads.items;
  places->has_several_hosts |=
      strcmp(first->thread->process->host, thread->process->host) != 0;
  const char **key = hitrace__map_put(&places->keys, index, thread->tid);
  if (key != NULL) *key = place->key;
  return key != NULL;
}

static int by_order(const void *left, const void *right) {
  const struct place *a = left;
  const struct place *b = right;
  return (a->order > b->order) - (a->order < b->order);
}

void hitrace__find_thread_keys(struct hitrace__thread_keys *places,
                               struct hitrace__terminal *terminal,
                               const struct hitrace__chain *chain) {
  *places = (struct hitrace__thread_keys){.terminal = terminal};
  hitrace__map_init(&places->keys, sizeof(const char *));
  hitrace__map_init(&places->processes, sizeof(struct process_place));
  for (size_t at = 0; at < chain->row_count && !terminal->out.failed; at++) {
    const struct hitrace__thread *thread =
        hitrace__row_thread(&chain->rows[at]);
    if (*hitrace__thread_key(places, thread) != '\0') continue;
    terminal->out.failed |= !add_place(places, thread);
  }
  if (places->threads.count == 0) return;
  qsort(places->threads.items, places->threads.count, sizeof(struct place),
        by_order);
}

void hitrace__thread_keys_free(struct hitrace__thread_keys *places) {
  free(places->threads.items);
  hitrace__map_free(&places->keys);
  hitrace__map_free(&places->processes);
}

void hitrace__draw_thread_keys(const struct hitrace__thread_keys *places) {
  struct hitrace__terminal *terminal = places->terminal;
  struct hitrace__table table = {
      .terminal = terminal,
      .columns = {{"ON", 0, HITRACE__PLAIN},
                  HITRACE__PROSE_COLUMN("SERVICE", HITRACE__OPTIONAL),
                  HITRACE__PROSE_COLUMN("HOST", 0),
                  HITRACE__PROSE_COLUMN("PROCESS", 0),
                  {"PID/TID", 0, HITRACE__PLAIN},
                  HITRACE__PROSE_COLUMN("THREAD", HITRACE__OPTIONAL)},
  };
  const struct place *place = places->threads.items;
  for (size_t at = 0; at < places->threads.count; at++, place++) {
    const struct hitrace__process *process = place->thread->process;
    hitrace__cell(&table, place->key);
    hitrace__cell(&table, process->service);
    hitrace__cell(&table, places->has_several_hosts ? process->host : "");
    hitrace__cell(&table, process->label);
    hitrace__cell(&table, hitrace__phrase(terminal, "%u/%u", process->pid,
                                          place->thread->tid));
    hitrace__cell(&table, place->thread->name);
  }
  hitrace__heading(terminal, "Threads", "");
  hitrace__draw_table(&table);
}

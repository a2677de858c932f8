#include <stdio.h>
#include <stdlib.h>

#include "reader/stream/state.h"

/* Both are above every real pid. The step leaves a pid's digits readable. */
enum { FIRST_SPARE_NUMBER = 5000000, NUMBER_STEP = 10000000 };

/* Returns `wanted` if no process or thread has it yet, or else a stand-in. */
static uint32_t take_number(struct hitrace__reader *reader, uint32_t wanted) {
  struct hitrace__map *taken = &reader->taken_numbers;
  uint64_t number = wanted;
  while (number > INT32_MAX || hitrace__map_get(taken, number, 0) != NULL) {
    number += NUMBER_STEP;
    if (number > INT32_MAX)
      number = FIRST_SPARE_NUMBER + reader->spare_number++;
  }
  hitrace__need(reader, hitrace__map_put(taken, number, 0));
  return (uint32_t)number;
}

static const char *keep(struct hitrace__reader *reader, const char *chars,
                        size_t limit) {
  const struct hitrace__text text = {chars, strnlen(chars, limit)};
  const uint32_t number = hitrace__name_table_add(&reader->strings, text);
  if (number != HITRACE__NO_NAME) {
    return hitrace__name_table_text(&reader->strings, number).data;
  }
  hitrace__need(reader, NULL);
  return "";
}

void hitrace__name_process(struct hitrace__reader *reader,
                           struct process *process,
                           const struct hitrace__file_header *header) {
  struct hitrace__process *info = &process->info;
  if (info->context == NULL || info->context[0] == '\0') {
    info->context = keep(reader, header->context, sizeof header->context);
  }
  if (info->script != NULL && info->script[0] != '\0') return;
  info->name = keep(reader, header->process, sizeof header->process);
  info->script = keep(reader, header->script, sizeof header->script);
  char label[sizeof header->process + sizeof header->script + 2];
  (void)snprintf(label, sizeof label, "%s%s%s", info->name,
                 info->script[0] != '\0' ? " " : "", info->script);
  info->label = keep(reader, label, sizeof label);
}

struct process *hitrace__find_process(struct hitrace__reader *reader,
                                      const struct hitrace__file_header *header,
                                      uint32_t boot) {
  struct process **known = hitrace__need(
      reader, hitrace__map_put(&reader->processes_by_key, header->process_key,
                               (uint64_t)boot << 32 | header->pid));
  if (known == NULL) return NULL;
  if (*known != NULL) return *known;

  struct process *process =
      hitrace__add_item(reader, &reader->processes, sizeof *process);
  if (process == NULL) return NULL;
  process->info = (struct hitrace__process){
      .index = (uint32_t)reader->processes.count - 1,
      .pid = header->pid,
      .unique_pid = take_number(reader, header->pid),
      .key = header->process_key,
      .host = keep(reader, header->host, sizeof header->host),
      .service = keep(reader, header->service, sizeof header->service),
      .resource_attributes = keep(reader, header->resource_attributes,
                                  sizeof header->resource_attributes),
  };
  process->ends_lost_until_ns = INT64_MIN;
  hitrace__name_process(reader, process, header);
  *known = process;
  return process;
}

const struct hitrace__thread *hitrace__find_thread(
    struct hitrace__reader *reader, const struct process *process, uint32_t tid,
    const char *name) {
  const struct hitrace__process *owner = &process->info;
  struct hitrace__thread **known = hitrace__need(
      reader, hitrace__map_put(&reader->threads, owner->index, tid));
  if (known == NULL) return NULL;
  if (*known == NULL) {
    *known = hitrace__need(reader, malloc(sizeof **known));
    if (*known == NULL) return NULL;
    **known = (struct hitrace__thread){
        .index = (uint32_t)reader->threads.count - 1,
        .tid = tid,
        .unique_tid =
            tid == owner->pid ? owner->unique_pid : take_number(reader, tid),
        .process = owner,
    };
  }
  memcpy((*known)->name, name, sizeof(*known)->name - 1);
  return *known;
}

/* Whatever a note of death and the records of watching hold, each stall and
 * death makes sense and is JSON.
 *
 * The input is a note, then records that are each a type, a detail, a size and
 * that many bytes of fields. They reach the analyses as the reader gives them.
 */
#include "reader/analysis/deaths.h"
#include "reader/analysis/stalls.h"
#include "reader/export/folded.h"
#include "support/files.h"
#include "support/syntax.h"

static const struct hitrace__process process = {
    .pid = 1, .name = "node", .label = "node app.js"};
static const struct hitrace__thread threads[] = {
    {.tid = 1, .process = &process}, {.tid = 2, .process = &process}};

static struct hitrace__death_note take_note(struct input *input) {
  struct hitrace__death_note note = {0};
  note.cause = (uint32_t)take_choice(input, 6);
  note.waited = (uint32_t)take_number(input, 2);
  note.number = (int32_t)take_number(input, 4);
  note.tid = (uint32_t)take_choice(input, 3);
  note.time_ns = (int64_t)take_number(input, 8);
  note.chain = take_choice(input, 3);
  note.stack_size = (uint32_t)take_number(input, 2);
  const struct input stack =
      take_bytes(input, note.stack_size % sizeof note.stack);
  memcpy(note.stack, stack.bytes, stack.size);
  return note;
}

static void take_record(struct input *input, struct hitrace__event *event) {
  enum { TYPE_COUNT = HITRACE__EVENT_EXIT - HITRACE__EVENT_STALL + 1 };
  event->type =
      (enum hitrace__read_type)(HITRACE__EVENT_STALL - HITRACE__FIRST_EVENT +
                                take_choice(input, TYPE_COUNT));
  event->detail = (uint16_t)take_number(input, 1);
  event->thread = &threads[take_choice(input, COUNT(threads))];
  event->id.chain = take_choice(input, 3);
  event->time_ns += (int64_t)take_number(input, 4);
  event->value.bits = take_number(input, 8);
  const struct input fields = take_bytes(input, take_number(input, 1));
  event->fields = hitrace__text_at(fields.bytes, fields.size);
}

static void check_stalls(struct hitrace__stalls *stalls, int64_t end_ns,
                         struct hitrace__output *out) {
  hitrace__stalls_finish(stalls);
  hitrace__stalls_group(stalls);
  const struct hitrace__stall *list = stalls->list.items;
  for (size_t at = 0; at < stalls->list.count; at++) {
    CHECK(list[at].start_ns + (int64_t)list[at].duration_ns <= end_ns);
    CHECK(list[at].away_ns + list[at].gc_ns <= list[at].duration_ns);
    hitrace__put_stall_culprit(out, &list[at]);
  }
  uint64_t grouped = 0;
  const struct hitrace__stall_group *groups = stalls->groups.items;
  for (size_t at = 0; at < stalls->groups.count; at++)
    grouped += groups[at].count;
  CHECK(grouped == stalls->count);
}

/* Asks as `send` does, about a request that the death left unfinished. */
static void check_death(struct hitrace__deaths *deaths,
                        struct hitrace__event event,
                        struct hitrace__output *out) {
  struct hitrace__slice request = {.begin = event,
                                   .id = 1,
                                   .async = true,
                                   .outcome = HITRACE__OUTCOME_UNFINISHED};
  request.begin.id.chain = 1;
  event.type = HITRACE__READ_NO_END;
  event.slice = &request;
  hitrace__deaths_take(deaths, &event);
  const struct hitrace__death *death = hitrace__death_by(deaths, &event);
  if (death == NULL) return;
  CHECK(death->chain == 1);
  hitrace__put_death(out, death);
  out->size = 0;
  hitrace__put_char(out, '{');
  hitrace__json_death(out, death);
  hitrace__put_char(out, '}');
  CHECK(is_json(written_to(*out)));
}

void fuzz(struct input input) {
  const struct hitrace__death_note note = take_note(&input);
  const struct hitrace__source source = {
      .process = &process, .state = HITRACE__SOURCE_KILLED, .death = &note};
  struct hitrace__stacks stacks;
  struct hitrace__stalls stalls;
  struct hitrace__deaths deaths;
  struct hitrace__export folded;
  hitrace__stacks_init(&stacks);
  hitrace__stalls_init(&stalls, &stacks);
  hitrace__deaths_init(&deaths, &stacks);
  CHECK(hitrace__export_start(&folded, &hitrace__folded_format, NULL));

  struct hitrace__event event = {.source = &source, .thread = threads};
  while (input.size != 0) {
    take_record(&input, &event);
    hitrace__stacks_take(&stacks, &event);
    hitrace__stalls_take(&stalls, &event);
    hitrace__deaths_take(&deaths, &event);
    folded.format->event(folded.state, &event, &folded.out);
  }
  folded.format->finish(folded.state, &folded.out);
  CHECK(count_lines(written_to(folded.out)) >= 0);
  check_stalls(&stalls, event.time_ns, &folded.out);
  check_death(&deaths, event, &folded.out);

  hitrace__export_free(&folded);
  hitrace__deaths_free(&deaths);
  hitrace__stalls_free(&stalls);
  hitrace__stacks_free(&stacks);
}

#include "reader/export/folded.h"

#include <stdlib.h>

#include "reader/base/escape.h"
#include "reader/model/stack.h"
#include "reader/model/watch.h"

struct tally {
  const struct hitrace__process *process;
  const struct hitrace__stack *stack;
  uint64_t samples;
};

struct folded {
  struct hitrace__stacks stacks;
  struct hitrace__map tallies;
};

static void start(void *state, const struct hitrace__reader *reader,
                  struct hitrace__output *out) {
  (void)reader, (void)out;
  struct folded *folded = state;
  hitrace__stacks_init(&folded->stacks);
  hitrace__map_init(&folded->tallies, sizeof(struct tally));
}

static void take(void *state, const struct hitrace__event *event,
                 struct hitrace__output *out) {
  struct folded *folded = state;
  hitrace__stacks_take(&folded->stacks, event);
  struct hitrace__watched sample;
  if (!hitrace__is_watch_event(event, HITRACE__EVENT_SAMPLE) ||
      !hitrace__read_watch(event, &sample)) {
    return;
  }
  const struct hitrace__process *process = event->source->process;
  const struct hitrace__stack *stack =
      hitrace__stack_of(&folded->stacks, event);
  struct tally *tally = hitrace__map_put(&folded->tallies, process->index,
                                         stack != NULL ? stack->number + 1 : 0);
  out->failed |= tally == NULL || folded->stacks.failed;
  if (tally == NULL) return;
  tally->process = process;
  tally->stack = stack;
  tally->samples += hitrace__elapsed(sample.start_ns, sample.end_ns) /
                    HITRACE__SAMPLE_PERIOD_NS;
}

/* The format has no way to quote its separator. */
static void put_part(struct hitrace__output *line, struct hitrace__text text) {
  if (line->size != 0) hitrace__put_char(line, ';');
  const size_t start = line->size;
  hitrace__put_line(line, text);
  for (size_t at = start; at < line->size; at++) {
    if (line->data[at] == ';') line->data[at] = ',';
  }
}

/* A frame has no line here, or one function would be cut into many boxes. */
static void put_stack(struct hitrace__output *line, const struct tally *tally) {
  put_part(line, hitrace__text_of(tally->process->label));
  if (tally->stack == NULL) {
    put_part(line, hitrace__text_of("(native)"));
    return;
  }
  struct hitrace__output name = {0};
  for (uint32_t at = tally->stack->count; at-- > 0;) {
    const struct hitrace__frame *frame = &tally->stack->frames[at];
    const struct hitrace__place file = {.file = frame->place->file};
    name.size = 0;
    hitrace__put_frame(&name, &(struct hitrace__frame){frame->function, &file});
    put_part(line, hitrace__text_at(name.data, name.size));
  }
  line->failed |= name.failed;
  free(name.data);
}

struct row {
  struct hitrace__text stack;
  uint64_t samples;
};

static int by_stack(const void *left, const void *right) {
  const struct hitrace__text a = ((const struct row *)left)->stack;
  const struct hitrace__text b = ((const struct row *)right)->stack;
  const int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
  return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}

static void finish(void *state, struct hitrace__output *out) {
  struct folded *folded = state;
  struct row *rows = calloc(folded->tallies.count + 1, sizeof *rows);
  out->failed |= rows == NULL;
  if (rows == NULL) return;
  struct hitrace__output line = {0};
  size_t count = 0;
  size_t cursor = 0;
  for (const struct tally *tally;
       (tally = hitrace__map_next(&folded->tallies, &cursor, NULL));) {
    line.size = 0;
    put_stack(&line, tally);
    rows[count++] = (struct row){
        hitrace__stacks_keep(&folded->stacks,
                             hitrace__text_at(line.data, line.size)),
        tally->samples};
  }
  qsort(rows, count, sizeof *rows, by_stack);
  for (size_t at = 0; at < count; at++) {
    if (at + 1 < count && by_stack(&rows[at], &rows[at + 1]) == 0) {
      rows[at + 1].samples += rows[at].samples;
      continue;
    }
    hitrace__put_bytes(out, rows[at].stack.data, rows[at].stack.size);
    hitrace__put_char(out, ' ');
    hitrace__put_uint(out, rows[at].samples);
    hitrace__put_char(out, '\n');
  }
  out->failed |= line.failed || folded->stacks.failed;
  free(line.data);
  free(rows);
}

static void release(void *state) {
  struct folded *folded = state;
  hitrace__stacks_free(&folded->stacks);
  hitrace__map_free(&folded->tallies);
}

const struct hitrace__format hitrace__folded_format = {
    .state_size = sizeof(struct folded),
    .start = start,
    .event = take,
    .finish = finish,
    .release = release,
};

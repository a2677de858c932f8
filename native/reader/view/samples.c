#include "reader/view/samples.h"

#include <stdlib.h>

/* The first is the root, which stands for no stack. */
struct frame {
  int32_t parent, name, file, line;
  uint8_t is_own;
};

void hitrace__page_samples_init(struct hitrace__page_samples *samples,
                                struct hitrace__sheet *sheet) {
  *samples = (struct hitrace__page_samples){.sheet = sheet};
  hitrace__map_init(&samples->sample_numbers, sizeof(int32_t));
  hitrace__map_init(&samples->frame_numbers, sizeof(int32_t));
  hitrace__map_init(&samples->stack_numbers, sizeof(int32_t));
  hitrace__sheet_push(sheet, &samples->frames, sizeof(struct frame));
}

void hitrace__page_samples_free(struct hitrace__page_samples *samples) {
  free(samples->list.items);
  free(samples->frames.items);
  hitrace__map_free(&samples->sample_numbers);
  hitrace__map_free(&samples->frame_numbers);
  hitrace__map_free(&samples->stack_numbers);
}

void hitrace__page_samples_add(struct hitrace__page_samples *samples,
                               const struct hitrace__stack *stack,
                               uint64_t chain_id) {
  if (stack == NULL) return;
  struct hitrace__page_sample *sample =
      hitrace__sheet_item(samples->sheet, &samples->sample_numbers,
                          (struct hitrace__key){stack->number, chain_id},
                          &samples->list, sizeof *sample);
  if (sample == NULL) return;
  sample->recorded = stack;
  sample->chain_id = chain_id;
  sample->count += sample->count < INT32_MAX;
}

static uint64_t joined(int32_t high, int32_t low) {
  return (uint64_t)high << 32 | (uint32_t)low;
}

static int32_t frame_under(struct hitrace__page_samples *samples,
                           int32_t parent, const struct hitrace__frame *given) {
  struct frame frame = {.parent = parent, .line = (int32_t)given->place->line};
  frame.name = hitrace__sheet_text(samples->sheet, given->function);
  frame.file = hitrace__sheet_text(samples->sheet, given->place->file);
  frame.is_own = hitrace__place_origin(given->place) == HITRACE__ORIGIN_APP;
  const struct hitrace__key key = {joined(parent, frame.name),
                                   joined(frame.file, frame.line)};
  struct frame *kept =
      hitrace__sheet_item(samples->sheet, &samples->frame_numbers, key,
                          &samples->frames, sizeof frame);
  if (kept == NULL) return 0;
  *kept = frame;
  return (int32_t)(kept - (struct frame *)samples->frames.items);
}

int32_t hitrace__page_stack(struct hitrace__page_samples *samples,
                            const struct hitrace__stack *stack) {
  if (stack == NULL) return 0;
  int32_t *number = hitrace__map_put(&samples->stack_numbers, stack->number, 0);
  samples->sheet->failed |= number == NULL;
  if (number == NULL) return 0;
  for (uint32_t at = *number == 0 ? stack->count : 0; at > 0; at--) {
    *number = frame_under(samples, *number, &stack->frames[at - 1]);
  }
  return *number;
}

void hitrace__put_samples(struct hitrace__page_samples *samples) {
  static const struct hitrace__column of_samples[] = {
      HITRACE__COLUMN("samples.stack", struct hitrace__page_sample, stack),
      HITRACE__STEPS("samples.chain", struct hitrace__page_sample, chain),
      HITRACE__COLUMN("samples.count", struct hitrace__page_sample, count),
      {0},
  };
  static const struct hitrace__column of_frames[] = {
      HITRACE__STEPS("stacks.parent", struct frame, parent),
      HITRACE__COLUMN("stacks.name", struct frame, name),
      HITRACE__COLUMN("stacks.file", struct frame, file),
      HITRACE__COLUMN("stacks.line", struct frame, line),
      HITRACE__COLUMN("stacks.isOwn", struct frame, is_own),
      {0},
  };
  struct hitrace__page_sample *list = samples->list.items;
  for (size_t at = 0; at < samples->list.count; at++) {
    list[at].stack = hitrace__page_stack(samples, list[at].recorded);
  }
  hitrace__put_columns(samples->sheet, &samples->list, of_samples);
  hitrace__put_columns(samples->sheet, &samples->frames, of_frames);
}

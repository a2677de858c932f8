#include "core/watch/places.h"

#include <stdlib.h>

#include "core/os/os.h"

enum { WAITING_ROOM = 128 * 1024, MEMORY_NS = 2000 * 1000 * 1000 };

static void note_place(struct hitrace__places *places,
                       struct hitrace__script_place place) {
  const uint64_t hash =
      hitrace__mix(hitrace__text_hash(place.script) +
                   ((uint64_t)place.at.line << 32) + place.at.column);
  uint32_t *asked =
      &places->asked[hash % (sizeof places->asked / sizeof *places->asked)];
  const struct hitrace__field_head head = {
      HITRACE__FIELD_FRAME, 0, (uint16_t)(sizeof place.at + place.script.size)};
  const size_t size = sizeof head + head.value_size;
  if (*asked == hash >> 32 || places->waiting_size + size > WAITING_ROOM) {
    return;
  }
  if (places->waiting == NULL) places->waiting = malloc(WAITING_ROOM);
  if (places->waiting == NULL) return;
  *asked = (uint32_t)(hash >> 32);
  char *at =
      mempcpy(places->waiting + places->waiting_size, &head, sizeof head);
  at = mempcpy(at, &place.at, sizeof place.at);
  memcpy(at, place.script.data, place.script.size);
  places->waiting_size += size;
}

void hitrace__places_note(struct hitrace__places *places,
                          const struct hitrace__js_stack *stack) {
  const uint64_t now_ns = hitrace__os_boot_ns();
  if (now_ns > places->forget_at_ns) {
    memset(places->asked, 0, sizeof places->asked);
    places->forget_at_ns = now_ns + MEMORY_NS;
  }
  struct hitrace__frame_walk walk = {.rest = {stack->fields, stack->size}};
  for (struct hitrace__js_frame frame; hitrace__next_js_frame(&walk, &frame);) {
    if (hitrace__origin_of(frame.script) == HITRACE__ORIGIN_RUNTIME) continue;
    note_place(places, (struct hitrace__script_place){frame.script, frame.at});
  }
}

bool hitrace__places_next(struct hitrace__places *places,
                          struct hitrace__script_place *place) {
  if (places->taken_size == places->waiting_size) {
    places->taken_size = places->waiting_size = 0;
    return false;
  }
  struct hitrace__frame_walk walk = {
      .rest = {places->waiting + places->taken_size,
               places->waiting_size - places->taken_size}};
  struct hitrace__js_frame frame = {0};
  hitrace__next_js_frame(&walk, &frame);
  places->taken_size = places->waiting_size - (uint32_t)walk.rest.size;
  *place = (struct hitrace__script_place){frame.script, frame.at};
  return true;
}

void hitrace__places_record(struct hitrace__script_place generated,
                            struct hitrace__script_place original) {
  static const hitrace_context no_context;
  const struct hitrace__text nameless = hitrace__text_of("");
  struct hitrace__js_stack pair;
  pair.size = 0;
  hitrace__js_stack_add(&pair, nameless, generated.at, generated.script);
  hitrace__js_stack_add(&pair, nameless, original.at, original.script);
  hitrace__record_with_stack(
      (struct hitrace__event){.type = HITRACE__EVENT_PLACES,
                              .context = &no_context},
      &pair);
}

void hitrace__places_free(struct hitrace__places *places) {
  free(places->waiting);
}

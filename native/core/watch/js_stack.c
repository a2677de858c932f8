#include "core/watch/js_stack.h"

#include "common/annotation.h"
#include "core/watch/runtime.h"

enum {
  /* v8::StackTrace::kOverview and kScriptNameOrSourceURL. */
  STACK_OPTIONS = 0x4f,
  /* Room for frames of our own, which are left out. */
  FRAME_LIMIT = HITRACE__MAX_FRAMES + 16,
  MAX_SCRIPT_SIZE = 1000,
};

struct walk {
  struct hitrace__js_stack *stack;
  /* Each frame's script, inside `stack`. Empty if it repeats an earlier one. */
  struct hitrace__text scripts[HITRACE__MAX_FRAMES];
  uint32_t count;
  enum hitrace__origin best;
};

static bool starts_with(struct hitrace__text text, struct hitrace__text start) {
  return text.size >= start.size &&
         memcmp(text.data, start.data, start.size) == 0;
}

static struct hitrace__text read_string(void *env, void *value, char *buffer,
                                        size_t room) {
  size_t size = 0;
  if (value != NULL) {
    hitrace__runtime.read_string(env, value, buffer, room, &size);
  }
  return hitrace__text_at(buffer, size);
}

bool hitrace__js_stack_add(struct hitrace__js_stack *stack,
                           struct hitrace__text function,
                           struct hitrace__frame_place place,
                           struct hitrace__text script) {
  script = hitrace__cut(script, MAX_SCRIPT_SIZE);
  const struct hitrace__field_head head = {
      HITRACE__FIELD_FRAME, (uint8_t)function.size,
      (uint16_t)(sizeof place + script.size)};
  const size_t size = sizeof head + head.key_size + head.value_size;
  if (stack->size + size > sizeof stack->fields) return false;
  char *at = mempcpy(stack->fields + stack->size, &head, sizeof head);
  at = mempcpy(at, function.data, head.key_size);
  at = mempcpy(at, &place, sizeof place);
  memcpy(at, script.data, script.size);
  stack->size += size;
  return true;
}

static bool add_frame(struct walk *walk, struct hitrace__text function,
                      struct hitrace__frame_place place,
                      struct hitrace__text script) {
  uint32_t same = 0;
  while (same < walk->count &&
         !hitrace__text_equal(walk->scripts[same], script)) {
    same++;
  }
  const char repeat[] = {'\0', (char)same};
  const bool repeats = same < walk->count && script.size != 0;
  if (!hitrace__js_stack_add(
          walk->stack, function, place,
          repeats ? hitrace__text_at(repeat, sizeof repeat) : script)) {
    return false;
  }
  const size_t size = repeats ? 0 : script.size;
  walk->scripts[walk->count++] =
      hitrace__text_at(walk->stack->fields + walk->stack->size - size, size);
  return walk->count < HITRACE__MAX_FRAMES;
}

static void judge_frame(struct walk *walk, struct hitrace__text function,
                        struct hitrace__text script) {
  struct hitrace__js_stack *stack = walk->stack;
  const enum hitrace__origin origin = hitrace__origin_of(script);
  if (walk->count == 0) stack->is_of_caller = origin != HITRACE__ORIGIN_RUNTIME;
  if (walk->count == 0 || origin > walk->best) {
    walk->best = origin;
    stack->culprit =
        hitrace__mix(hitrace__text_hash(function)) ^ hitrace__text_hash(script);
  }
  if (walk->best != HITRACE__ORIGIN_APP &&
      starts_with(script, hitrace__text_of("node:internal/modules/"))) {
    stack->is_loading = true;
  }
  stack->is_of_tick = hitrace__text_equal(
      script, hitrace__text_of("node:internal/process/task_queues"));
}

static void walk_frames(const struct hitrace__js_thread *thread, bool is_late,
                        struct walk *walk) {
  const struct hitrace__runtime *v8 = &hitrace__runtime;
  void *const trace =
      v8->current_stack(thread->isolate, FRAME_LIMIT, STACK_OPTIONS);
  const int count = trace != NULL ? v8->frame_count(trace) : 0;
  for (int index = 0; index < count; index++) {
    void *const frame = v8->frame_at(trace, thread->isolate, (unsigned)index);
    char script_room[MAX_SCRIPT_SIZE + 1];
    const struct hitrace__text script = read_string(
        thread->env, v8->script_name(frame), script_room, sizeof script_room);
    const bool is_ours = starts_with(script, thread->own_folder);
    if (is_late && index == 0) {
      /* Node calls functions of its own before it moves on to a new callback,
       * except from one microtask to the next. */
      walk->stack->proves_callback =
          count > 1 && hitrace__origin_of(script) == HITRACE__ORIGIN_RUNTIME;
    } else if (is_ours) {
      walk->stack->proves_callback = true;
    } else {
      char function_room[UINT8_MAX + 1];
      const struct hitrace__text function =
          read_string(thread->env, v8->function_name(frame), function_room,
                      sizeof function_room);
      const struct hitrace__v8_location at = v8->location(frame);
      const struct hitrace__frame_place place = {(uint32_t)(at.line + 1),
                                                 (uint32_t)(at.column + 1)};
      judge_frame(walk, function, script);
      if (!add_frame(walk, function, place, script)) return;
    }
  }
}

void hitrace__js_stack_take(const struct hitrace__js_thread *thread,
                            bool is_late, struct hitrace__js_stack *stack) {
  memset(stack, 0, offsetof(struct hitrace__js_stack, fields));
  void *scope = NULL;
  if (!hitrace__runtime.has_stacks ||
      hitrace__runtime.open_scope(thread->env, &scope) != 0) {
    return;
  }
  struct walk walk = {.stack = stack};
  walk_frames(thread, is_late, &walk);
  hitrace__runtime.close_scope(thread->env, scope);

  stack->is_of_caller &= is_late;
  stack->culprit += stack->is_of_caller;
  stack->is_of_program = walk.best != HITRACE__ORIGIN_RUNTIME;
  if (stack->is_of_program) {
    stack->proves_callback = true;
  } else if (is_late) {
    /* What is left only runs callbacks, as processTimers does. */
    stack->size = 0;
    stack->culprit = 0;
  }
}

void hitrace__record_with_stack(struct hitrace__event event,
                                const struct hitrace__js_stack *stack) {
  struct hitrace__field fields[1 + HITRACE__MAX_FRAMES];
  if (event.field_count != 0) fields[0] = event.fields[0];
  struct hitrace__text rest = {0};
  if (stack != NULL) rest = hitrace__text_at(stack->fields, stack->size);
  for (struct hitrace__field next;
       event.field_count < sizeof fields / sizeof *fields &&
       hitrace__take_field(&rest, &next.tag, &next.key, &next.value);) {
    fields[event.field_count++] = next;
  }
  event.fields = fields;
  event.flags = HITRACE_LEVEL_MAX;
  hitrace__record(hitrace__self(), &event);
}

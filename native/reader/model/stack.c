#include "reader/model/stack.h"

#include <ctype.h>
#include <stdlib.h>

#include "reader/model/json.h"
#include "reader/model/watch.h"

enum { MAX_PATH_SIZE = 1024, ENTRY_OVERHEAD = 64 };

void hitrace__stacks_init(struct hitrace__stacks *stacks) {
  *stacks = (struct hitrace__stacks){0};
  hitrace__name_table_init(&stacks->texts);
  hitrace__map_init(&stacks->places, sizeof(struct hitrace__place *));
  hitrace__map_init(&stacks->known, sizeof(struct hitrace__stack *));
}

void hitrace__stacks_free(struct hitrace__stacks *stacks) {
  void **blocks = stacks->blocks.items;
  for (size_t at = 0; at < stacks->blocks.count; at++) free(blocks[at]);
  free((void *)blocks);
  hitrace__name_table_free(&stacks->texts);
  hitrace__map_free(&stacks->places);
  hitrace__map_free(&stacks->known);
  hitrace__stacks_init(stacks);
}

bool hitrace__stacks_are_full(const struct hitrace__stacks *stacks) {
  return stacks->bytes + stacks->texts.bytes > HITRACE__MAX_STACK_BYTES;
}

/* A zeroed block that `map` has under this key, and that lasts. */
static void *add_block(struct hitrace__stacks *stacks, struct hitrace__map *map,
                       struct hitrace__key key, size_t size) {
  void **owner = hitrace__array_push(&stacks->blocks, sizeof *owner);
  if (owner != NULL) *owner = calloc(1, size);
  void **entry = owner != NULL && *owner != NULL
                     ? hitrace__map_put(map, key.a, key.b)
                     : NULL;
  stacks->failed |= entry == NULL;
  stacks->bytes += size + ENTRY_OVERHEAD;
  return entry != NULL ? (*entry = *owner) : NULL;
}

struct hitrace__text hitrace__stacks_keep(struct hitrace__stacks *stacks,
                                          struct hitrace__text text) {
  if (text.size == 0) return hitrace__text_of("");
  const uint32_t number = hitrace__name_table_add(&stacks->texts, text);
  stacks->failed |= number == HITRACE__NO_NAME;
  return number != HITRACE__NO_NAME
             ? hitrace__name_table_text(&stacks->texts, number)
             : hitrace__text_of("");
}

/* ES modules and source maps name files by URL. */
static struct hitrace__text keep_path(struct hitrace__stacks *stacks,
                                      struct hitrace__text name) {
  static const char scheme[] = "file:///";
  if (name.size < strlen(scheme) || name.size > MAX_PATH_SIZE ||
      memcmp(name.data, scheme, strlen(scheme)) != 0) {
    return hitrace__stacks_keep(stacks, name);
  }
  char path[MAX_PATH_SIZE];
  size_t size = 0;
  for (size_t at = strlen(scheme) - 1; at < name.size; at++) {
    char byte = name.data[at];
    if (byte == '%' && at + 2 < name.size &&
        isxdigit((uint8_t)name.data[at + 1]) &&
        isxdigit((uint8_t)name.data[at + 2])) {
      byte = (char)strtoul((char[]){name.data[at + 1], name.data[at + 2], 0},
                           NULL, 16);
      at += 2;
    }
    path[size++] = byte;
  }
  return hitrace__stacks_keep(stacks, hitrace__text_at(path, size));
}

static struct hitrace__key place_key(const struct hitrace__process *process,
                                     const struct hitrace__js_frame *frame) {
  return (struct hitrace__key){
      hitrace__text_hash(frame->script) + process->index,
      (uint64_t)frame->at.line << 32 | frame->at.column};
}

static struct hitrace__place *find_place(
    struct hitrace__stacks *stacks, const struct hitrace__process *process,
    const struct hitrace__js_frame *frame) {
  const struct hitrace__key key = place_key(process, frame);
  struct hitrace__place **known =
      hitrace__map_get(&stacks->places, key.a, key.b);
  if (known != NULL) return *known;
  struct hitrace__place *place =
      add_block(stacks, &stacks->places, key, sizeof *place);
  if (place == NULL) return NULL;
  *place =
      (struct hitrace__place){keep_path(stacks, frame->script), frame->at.line};
  return place;
}

void hitrace__stacks_take(struct hitrace__stacks *stacks,
                          const struct hitrace__event *event) {
  if (!hitrace__is_watch_event(event, HITRACE__EVENT_PLACES)) return;
  struct hitrace__frame_walk walk = {.rest = event->fields};
  struct hitrace__js_frame generated;
  struct hitrace__js_frame original;
  while (!hitrace__stacks_are_full(stacks) &&
         hitrace__next_js_frame(&walk, &generated) &&
         hitrace__next_js_frame(&walk, &original)) {
    struct hitrace__place *place =
        find_place(stacks, event->source->process, &generated);
    if (place == NULL) return;
    *place = (struct hitrace__place){keep_path(stacks, original.script),
                                     original.at.line};
  }
}

const struct hitrace__stack *hitrace__stack_make(
    struct hitrace__stacks *stacks, const struct hitrace__process *process,
    const struct hitrace__js_frame *frames, size_t count) {
  if (count == 0) return NULL;
  if (count > HITRACE__MAX_FRAMES) count = HITRACE__MAX_FRAMES;
  struct hitrace__key key = {0};
  for (size_t at = 0; at < count; at++) {
    const struct hitrace__key place = place_key(process, &frames[at]);
    key.a = hitrace__mix(key.a ^ place.a) + place.b;
    key.b =
        hitrace__mix(key.b ^ key.a) + hitrace__text_hash(frames[at].function);
  }
  struct hitrace__stack **known =
      hitrace__map_get(&stacks->known, key.a, key.b);
  if (known != NULL) return *known;
  if (hitrace__stacks_are_full(stacks)) return NULL;

  struct hitrace__frame kept[HITRACE__MAX_FRAMES];
  for (size_t at = 0; at < count; at++) {
    kept[at].function = frames[at].function.size != 0
                            ? hitrace__stacks_keep(stacks, frames[at].function)
                            : hitrace__text_of("(anonymous)");
    kept[at].place = find_place(stacks, process, &frames[at]);
    if (kept[at].place == NULL) return NULL;
  }
  struct hitrace__stack *stack = add_block(
      stacks, &stacks->known, key, sizeof *stack + count * sizeof *kept);
  if (stack == NULL) return NULL;
  stack->number = stacks->count++;
  stack->count = (uint32_t)count;
  memcpy(stack->frames, kept, count * sizeof *kept);
  return stack;
}

const struct hitrace__stack *hitrace__stack_of(
    struct hitrace__stacks *stacks, const struct hitrace__event *event) {
  struct hitrace__js_frame frames[HITRACE__MAX_FRAMES + 1];
  struct hitrace__frame_walk walk = {.rest = event->fields};
  size_t count = 0;
  while (hitrace__next_js_frame(&walk, &frames[count])) count++;
  return hitrace__stack_make(stacks, event->source->process, frames, count);
}

static struct hitrace__text base_name(struct hitrace__text file) {
  const char *slash =
      file.size != 0 ? memrchr(file.data, '/', file.size) : NULL;
  if (slash == NULL) return file;
  return hitrace__text_at(slash + 1,
                          (size_t)(file.data + file.size - slash - 1));
}

enum hitrace__origin hitrace__place_origin(const struct hitrace__place *place) {
  static const char *const system_files[] = {
      "ld-",      "libc.",       "libc-",        "libpthread", "libm.",
      "libgcc_s", "libstdc++.",  "libc++",       "libasan",    "libnode.",
      "libuv.",   "libhitrace.", "hitrace.node", "linux-vdso"};
  if (place->line != 0) return hitrace__origin_of(place->file);
  const struct hitrace__text name = base_name(place->file);
  /* One of V8's own functions has no path either. */
  bool is_system = name.size == place->file.size ||
                   hitrace__text_equal(name, hitrace__text_of("node"));
  for (size_t at = 0; at < sizeof system_files / sizeof *system_files; at++) {
    const size_t size = strlen(system_files[at]);
    is_system |=
        name.size >= size && memcmp(name.data, system_files[at], size) == 0;
  }
  return is_system ? HITRACE__ORIGIN_RUNTIME : hitrace__origin_of(place->file);
}

const struct hitrace__frame *hitrace__culprit(
    const struct hitrace__stack *stack) {
  if (stack == NULL) return NULL;
  const struct hitrace__frame *best = &stack->frames[0];
  enum hitrace__origin highest = HITRACE__ORIGIN_RUNTIME;
  for (uint32_t at = 0; at < stack->count && highest != HITRACE__ORIGIN_APP;
       at++) {
    const enum hitrace__origin origin =
        hitrace__place_origin(stack->frames[at].place);
    if (origin > highest) {
      highest = origin;
      best = &stack->frames[at];
    }
  }
  return best;
}

/* A library's file goes by its package too, as "index.js" would say little. */
static struct hitrace__text short_name(struct hitrace__text file) {
  if (hitrace__origin_of(file) == HITRACE__ORIGIN_RUNTIME) return file;
  const struct hitrace__text folder = hitrace__text_of("node_modules/");
  struct hitrace__text name = base_name(file);
  for (const char *found;
       (found = memmem(file.data, file.size, folder.data, folder.size));) {
    found += folder.size;
    name = file = hitrace__text_at(found, file.size - (found - file.data));
  }
  return name;
}

void hitrace__put_frame(struct hitrace__output *out,
                        const struct hitrace__frame *frame) {
  hitrace__put_bytes(out, frame->function.data, frame->function.size);
  const struct hitrace__text file = frame->place->file;
  if (file.size == 0) return;
  const struct hitrace__text name = short_name(file);
  hitrace__put(out, " (");
  hitrace__put_bytes(out, name.data, name.size);
  if (frame->place->line != 0) {
    hitrace__put_char(out, ':');
    hitrace__put_uint(out, frame->place->line);
  }
  hitrace__put_char(out, ')');
}

void hitrace__json_stack(struct hitrace__output *out,
                         const struct hitrace__stack *stack) {
  hitrace__json_key(out, "stack");
  hitrace__put_char(out, '[');
  for (uint32_t at = 0; stack != NULL && at < stack->count; at++) {
    const struct hitrace__frame *frame = &stack->frames[at];
    hitrace__json_row(out);
    hitrace__json_name(out, "function", frame->function);
    hitrace__json_name(out, "file", frame->place->file);
    hitrace__json_count(out, "line", frame->place->line);
    hitrace__put_char(out, '}');
  }
  hitrace__put_char(out, ']');
}

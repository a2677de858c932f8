#include "reader/analysis/death/error_stack.h"

static bool take_start(struct hitrace__text *text, const char *start) {
  const size_t size = strlen(start);
  if (text->size < size || memcmp(text->data, start, size) != 0) return false;
  *text = hitrace__text_at(text->data + size, text->size - size);
  return true;
}

/* Takes ":12" off the end, or returns 0. */
static uint32_t take_number(struct hitrace__text *text) {
  enum { MAX_DIGITS = 9 };
  uint32_t number = 0;
  uint32_t scale = 1;
  for (size_t back = 1; back <= text->size && back <= MAX_DIGITS; back++) {
    const char byte = text->data[text->size - back];
    if (byte == ':' && back > 1) {
      text->size -= back;
      return number;
    }
    if (byte < '0' || byte > '9') break;
    number += scale * (uint32_t)(byte - '0');
    scale *= 10;
  }
  return 0;
}

/* V8 writes "at NAME (FILE:LINE:COLUMN)", or only the place. */
static bool read_frame(struct hitrace__text line,
                       struct hitrace__js_frame *frame) {
  while (take_start(&line, " ")) continue;
  if (!take_start(&line, "at ")) return false;
  take_start(&line, "async ");
  *frame = (struct hitrace__js_frame){.script = line};
  const char *open = memmem(line.data, line.size, " (", 2);
  if (open != NULL && line.data[line.size - 1] == ')') {
    frame->function = hitrace__text_at(line.data, (size_t)(open - line.data));
    frame->script =
        hitrace__text_at(open + 2, line.size - frame->function.size - 3);
  }
  frame->at.column = take_number(&frame->script);
  frame->at.line = take_number(&frame->script);
  if (frame->at.line == 0)
    frame->at = (struct hitrace__frame_place){frame->at.column, 0};
  return true;
}

/* Stalls name "Server.handle [as listener]" plainly as "handle". */
static struct hitrace__text plain_name(struct hitrace__text name) {
  if (name.size == 0) return name;
  take_start(&name, "new ");
  const char *alias = memmem(name.data, name.size, " [as ", strlen(" [as "));
  if (alias != NULL) name.size = (size_t)(alias - name.data);
  const char *dot = memchr(name.data, '.', name.size);
  if (dot != NULL) {
    name = hitrace__text_at(dot + 1, (size_t)(name.data + name.size - dot - 1));
  }
  if (hitrace__text_equal(name, hitrace__text_of("<anonymous>"))) name.size = 0;
  return name;
}

const struct hitrace__stack *hitrace__error_stack(
    struct hitrace__stacks *stacks, const struct hitrace__process *process,
    struct hitrace__text text) {
  struct hitrace__js_frame frames[HITRACE__MAX_FRAMES];
  size_t count = 0;
  while (text.size != 0 && count < HITRACE__MAX_FRAMES) {
    const char *end = memchr(text.data, '\n', text.size);
    const size_t size = end != NULL ? (size_t)(end - text.data) : text.size;
    if (read_frame(hitrace__text_at(text.data, size), &frames[count])) {
      frames[count].function = plain_name(frames[count].function);
      /* It has been through any source map, so it must not match a place that
       * has not. */
      frames[count++].at.column = 0;
    }
    text = hitrace__text_at(text.data + size + (end != NULL),
                            text.size - size - (end != NULL));
  }
  return hitrace__stack_make(stacks, process, frames, count);
}

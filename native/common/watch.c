#include "common/watch.h"

#include "common/annotation.h"

bool hitrace__next_js_frame(struct hitrace__frame_walk *walk,
                            struct hitrace__js_frame *frame) {
  uint8_t tag = 0;
  struct hitrace__text value;
  while (walk->count < HITRACE__MAX_FRAMES &&
         hitrace__take_field(&walk->rest, &tag, &frame->function, &value)) {
    if (tag != HITRACE__FIELD_FRAME || value.size < sizeof frame->at) continue;
    memcpy(&frame->at, value.data, sizeof frame->at);
    frame->script = hitrace__text_at(value.data + sizeof frame->at,
                                     value.size - sizeof frame->at);
    if (frame->script.size == 2 && frame->script.data[0] == '\0') {
      const uint8_t earlier = (uint8_t)frame->script.data[1];
      frame->script =
          earlier < walk->count ? walk->scripts[earlier] : hitrace__text_of("");
    }
    walk->scripts[walk->count++] = frame->script;
    return true;
  }
  return false;
}

enum hitrace__origin hitrace__origin_of(struct hitrace__text script) {
  static const char runtime[] = "node:";
  static const char libraries[] = "node_modules/";
  if (script.size == 0 ||
      (script.size >= strlen(runtime) &&
       memcmp(script.data, runtime, strlen(runtime)) == 0)) {
    return HITRACE__ORIGIN_RUNTIME;
  }
  return memmem(script.data, script.size, libraries, strlen(libraries)) != NULL
             ? HITRACE__ORIGIN_LIBRARY
             : HITRACE__ORIGIN_APP;
}

/* The binding named "frames": see core/id/frames.h. */
#ifndef HITRACE_CORE_FRAMES_BINDING_H
#define HITRACE_CORE_FRAMES_BINDING_H

#include <stdbool.h>
#include <stdint.h>

struct hitrace__frames_binding {
  bool (*attach)(uintptr_t frame, uintptr_t context, void (*adopt)(void *state),
                 void *state);
  bool (*verify)(void);
  void (*detach)(void);
  void (*set_root)(void);
  void (*look)(void);
  void (*refresh)(void);
  /* Has the recording say whether V8 or hooks carry the context. */
  void (*note_mechanism)(void);
};

extern const struct hitrace__frames_binding hitrace__frames_table;

#endif

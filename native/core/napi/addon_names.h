/* What to call async work that has no name of its own. */
#ifndef HITRACE_CORE_ADDON_NAMES_H
#define HITRACE_CORE_ADDON_NAMES_H

#include "common/text.h"
#include "core/napi/imports.h"

void hitrace__addon_name_note(const struct hitrace__object *addon,
                              const char *loader);

/* The npm package of the addon that holds this code, else its file's name. The
 * text lasts as long as the process. */
struct hitrace__text hitrace__addon_name_at(uintptr_t code);

#endif

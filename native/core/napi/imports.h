/* Points the calls that one loaded ELF object makes at other functions. */
#ifndef HITRACE_CORE_IMPORTS_H
#define HITRACE_CORE_IMPORTS_H

#include <link.h>
#include <stdbool.h>

/* Good for as long as the object stays loaded. */
struct hitrace__object {
  const char *path;
  uintptr_t base;
  uintptr_t start, end;
  const ElfW(Phdr) * segments;
  size_t segment_count;
};

bool hitrace__object_at(const void *address, struct hitrace__object *out);

struct hitrace__redirect {
  const char *name;
  uintptr_t original;
  uintptr_t replacement;
};

/* Redirects all of these that the object imports, or none. Returns how many of
 * its slots now hold a replacement, or a negative errno value: -EBUSY if
 * somebody else has redirected one, -ENOTSUP on a CPU that we do not know, or
 * the reason that a slot cannot be written. */
int hitrace__redirect_imports(const struct hitrace__object *object,
                              const struct hitrace__redirect *redirects,
                              size_t count);

#endif

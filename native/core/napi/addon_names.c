#include "core/napi/addon_names.h"

#include <stdatomic.h>
#include <stdlib.h>

struct addon {
  struct addon *older;
  uintptr_t start, end;
  uint64_t path_hash;
  size_t name_size;
  char name[];
};

/* Entries never change or go. A newer one hides that of an unloaded addon. */
static _Atomic(struct addon *) newest;

/* Empty for a path that is in no npm package. */
static struct hitrace__text package_of(const char *path) {
  static const char packages[] = "/node_modules/";
  const char *package = NULL;
  for (const char *at = path; (at = strstr(at, packages)) != NULL; at++) {
    package = at + strlen(packages);
  }
  /* A tool's directory, such as node_modules/.cache, is no package. */
  if (package == NULL || package[0] == '.') return hitrace__text_of("");
  size_t size = strcspn(package, "/");
  if (package[0] == '@' && package[size] == '/') {
    size += 1 + strcspn(package + size + 1, "/");
  }
  return hitrace__text_at(package, size);
}

/* A package can unpack its real addon into a cache, under a hash. */
static struct hitrace__text name_of(const char *path, const char *loader) {
  static const char extension[] = ".node";
  struct hitrace__text name = package_of(path);
  if (name.size == 0) name = package_of(loader);
  if (name.size != 0) return name;
  const char *slash = strrchr(path, '/');
  name = hitrace__text_of(slash ? slash + 1 : path);
  const char *dot = strrchr(name.data, '.');
  if (dot != NULL && strcmp(dot, extension) == 0) name.size -= strlen(dot);
  return name;
}

static const struct addon *addon_at(uintptr_t address) {
  const struct addon *addon = atomic_load(&newest);
  while (addon != NULL && (address < addon->start || address >= addon->end)) {
    addon = addon->older;
  }
  return addon;
}

void hitrace__addon_name_note(const struct hitrace__object *addon,
                              const char *loader) {
  const uint64_t path_hash = hitrace__text_hash(hitrace__text_of(addon->path));
  const struct addon *known = addon_at(addon->start);
  if (known != NULL && known->end == addon->end &&
      known->path_hash == path_hash) {
    return;
  }
  const struct hitrace__text name = name_of(addon->path, loader);
  struct addon *entry = malloc(sizeof *entry + name.size);
  if (entry == NULL) return;
  *entry = (struct addon){NULL, addon->start, addon->end, path_hash, name.size};
  memcpy(entry->name, name.data, name.size);
  while (!atomic_compare_exchange_weak(&newest, &entry->older, entry)) {
  }
}

struct hitrace__text hitrace__addon_name_at(uintptr_t code) {
  const struct addon *addon = addon_at(code);
  return addon != NULL && addon->name_size != 0
             ? hitrace__text_at(addon->name, addon->name_size)
             : hitrace__text_of("async work");
}

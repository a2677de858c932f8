#include "core/napi/imports.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
#define LAZY_SLOT R_X86_64_JUMP_SLOT
#define BOUND_SLOT R_X86_64_GLOB_DAT
#define POINTER R_X86_64_64
#elif defined(__aarch64__)
#define LAZY_SLOT R_AARCH64_JUMP_SLOT
#define BOUND_SLOT R_AARCH64_GLOB_DAT
#define POINTER R_AARCH64_ABS64
#endif

struct search {
  uintptr_t address;
  struct hitrace__object *found;
};

static int match_object(struct dl_phdr_info *info, size_t size, void *state) {
  (void)size;
  const struct search *search = state;
  struct hitrace__object object = {.path = info->dlpi_name,
                                   .base = info->dlpi_addr,
                                   .start = UINTPTR_MAX,
                                   .segments = info->dlpi_phdr,
                                   .segment_count = info->dlpi_phnum};
  bool holds_address = false;
  for (size_t index = 0; index < object.segment_count; index++) {
    const ElfW(Phdr) *segment = &object.segments[index];
    if (segment->p_type != PT_LOAD) continue;
    const uintptr_t start = object.base + segment->p_vaddr;
    if (start < object.start) object.start = start;
    object.end = start + segment->p_memsz;
    holds_address |= search->address - start < segment->p_memsz;
  }
  if (holds_address) *search->found = object;
  return holds_address;
}

bool hitrace__object_at(const void *address, struct hitrace__object *out) {
  struct search search = {(uintptr_t)address, out};
  return dl_iterate_phdr(match_object, &search) != 0;
}

#ifdef LAZY_SLOT

struct walk {
  const struct hitrace__object *object;
  const struct hitrace__redirect *redirects;
  size_t redirect_count;
  /* The dynamic section's values, by tag. */
  uintptr_t dynamic[DT_JMPREL + 1];
  /* The pages that the loader made read-only after relocating them. */
  uintptr_t sealed_start, sealed_size;
  bool writes;
  bool needs_unsealing;
  int slot_count;
};

static void read_segments(struct walk *walk) {
  const struct hitrace__object *object = walk->object;
  const uintptr_t page_mask = ~((uintptr_t)sysconf(_SC_PAGESIZE) - 1);
  for (size_t index = 0; index < object->segment_count; index++) {
    const Elf64_Phdr *segment = &object->segments[index];
    const uintptr_t start = object->base + segment->p_vaddr;
    if (segment->p_type == PT_GNU_RELRO) {
      walk->sealed_start = start & page_mask;
      walk->sealed_size =
          ((start + segment->p_memsz) & page_mask) - walk->sealed_start;
    } else if (segment->p_type == PT_DYNAMIC) {
      for (const Elf64_Dyn *entry = (const Elf64_Dyn *)start;
           entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag > 0 && entry->d_tag <= DT_JMPREL) {
          walk->dynamic[entry->d_tag] = entry->d_un.d_val;
        }
      }
    }
  }
}

/* glibc adds the base to these addresses in place, and musl does not. */
static const void *table_at(const struct walk *walk, int tag) {
  const uintptr_t address = walk->dynamic[tag];
  const uintptr_t base = walk->object->base;
  return (const void *)(address < base ? address + base : address);
}

static bool is_in_writable_segment(const struct hitrace__object *object,
                                   uintptr_t offset) {
  for (size_t index = 0; index < object->segment_count; index++) {
    const Elf64_Phdr *segment = &object->segments[index];
    if (segment->p_type == PT_LOAD &&
        offset - segment->p_vaddr < segment->p_memsz) {
      return (segment->p_flags & PF_W) != 0;
    }
  }
  return false;
}

static const struct hitrace__redirect *redirect_for(
    const struct walk *walk, const Elf64_Rela *relocation) {
  const uint32_t type = ELF64_R_TYPE(relocation->r_info);
  if (type != LAZY_SLOT && type != BOUND_SLOT && type != POINTER) return NULL;
  const Elf64_Sym *symbols = table_at(walk, DT_SYMTAB);
  const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocation->r_info)];
  if (symbol->st_shndx != SHN_UNDEF || relocation->r_addend != 0) return NULL;
  const char *name = (const char *)table_at(walk, DT_STRTAB) + symbol->st_name;
  for (size_t index = 0; index < walk->redirect_count; index++) {
    const struct hitrace__redirect *redirect = &walk->redirects[index];
    if (strcmp(name, redirect->name) == 0) return redirect;
  }
  return NULL;
}

static int visit(struct walk *walk, const Elf64_Rela *relocation) {
  const struct hitrace__redirect *redirect = redirect_for(walk, relocation);
  if (redirect == NULL) return 0;
  const struct hitrace__object *object = walk->object;
  const uintptr_t address = object->base + relocation->r_offset;
  if (address % sizeof(uintptr_t) != 0 ||
      !is_in_writable_segment(object, relocation->r_offset)) {
    return -EACCES;
  }

  /* Atomic, because other threads may be calling through the slot. */
  uintptr_t *slot = (uintptr_t *)address;
  const uintptr_t target = __atomic_load_n(slot, __ATOMIC_RELAXED);
  const uint32_t type = ELF64_R_TYPE(relocation->r_info);
  const bool is_unbound =
      type == LAZY_SLOT && target >= object->start && target < object->end;
  if (target == redirect->original || is_unbound) {
    walk->needs_unsealing |= address - walk->sealed_start < walk->sealed_size;
    if (walk->writes) {
      __atomic_store_n(slot, redirect->replacement, __ATOMIC_RELEASE);
    }
  } else if (target != redirect->replacement) {
    /* A pointer in the object's own data is its own to change. */
    return type == POINTER ? 0 : -EBUSY;
  }
  walk->slot_count++;
  return 0;
}

static int visit_all(struct walk *walk) {
  static const int tags[][2] = {{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}};
  walk->slot_count = 0;
  for (size_t table = 0; table < sizeof tags / sizeof tags[0]; table++) {
    const Elf64_Rela *relocations = table_at(walk, tags[table][0]);
    const size_t count = walk->dynamic[tags[table][1]] / sizeof *relocations;
    for (size_t index = 0; index < count; index++) {
      const int error = visit(walk, &relocations[index]);
      if (error != 0) return error;
    }
  }
  return walk->slot_count;
}

static int check_and_write(struct walk *walk) {
  int result = visit_all(walk);
  if (result <= 0) return result;
  void *const sealed = (void *)walk->sealed_start;
  const bool unseals = walk->needs_unsealing;
  if (unseals &&
      mprotect(sealed, walk->sealed_size, PROT_READ | PROT_WRITE) != 0) {
    return -errno;
  }
  walk->writes = true;
  result = visit_all(walk);
  if (unseals) mprotect(sealed, walk->sealed_size, PROT_READ);
  return result;
}

int hitrace__redirect_imports(const struct hitrace__object *object,
                              const struct hitrace__redirect *redirects,
                              size_t count) {
  /* Keeps one thread from sealing pages that another is writing. */
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  struct walk walk = {
      .object = object, .redirects = redirects, .redirect_count = count};
  read_segments(&walk);
  pthread_mutex_lock(&mutex);
  const int result = check_and_write(&walk);
  pthread_mutex_unlock(&mutex);
  return result;
}

#else

int hitrace__redirect_imports(const struct hitrace__object *object,
                              const struct hitrace__redirect *redirects,
                              size_t count) {
  (void)object, (void)redirects, (void)count;
  return -ENOTSUP;
}

#endif

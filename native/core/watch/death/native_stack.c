#include "core/watch/death/native_stack.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>
#include <unwind.h>

#include "common/build_id.h"
#include "common/format.h"

enum { MAX_MODULES = 16, PATH_ROOM = 400 };

static _Unwind_Reason_Code (*unwind)(_Unwind_Trace_Fn visit, void *state);
static uintptr_t (*address_of)(struct _Unwind_Context *frame, int *is_exact);

struct walk {
  struct hitrace__death_note *note;
  uintptr_t first, address;
  bool has_reached_first, is_full;
  uint32_t frame_count;
  uint8_t module_count;
  const void *modules[MAX_MODULES];
};

static bool add_field(struct walk *walk, uint8_t tag, struct hitrace__text key,
                      struct hitrace__text value) {
  struct hitrace__death_note *note = walk->note;
  const struct hitrace__field_head head = {tag, (uint8_t)key.size,
                                           (uint16_t)value.size};
  const size_t size = sizeof head + key.size + value.size;
  walk->is_full |= note->stack_size + size > sizeof note->stack;
  if (walk->is_full) return false;
  char *at = mempcpy(note->stack + note->stack_size, &head, sizeof head);
  memcpy(mempcpy(at, key.data, key.size), value.data, value.size);
  atomic_signal_fence(memory_order_release);
  note->stack_size += size;
  return true;
}

/* The loader has no name for the program, and can have a relative one. */
static size_t find_path(const char *name, char path[PATH_ROOM]) {
  ssize_t size = 0;
  if (name[0] != '/') {
    size = readlink(name[0] == '\0' ? "/proc/self/exe" : "/proc/self/cwd", path,
                    PATH_ROOM - 2);
    if (size < 0) size = 0;
    if (size != 0 && name[0] != '\0') path[size++] = '/';
  }
  hitrace__copy_string(path + size, PATH_ROOM - (size_t)size, name);
  return strlen(path);
}

static bool add_module(struct walk *walk, const struct dl_phdr_info *module) {
  char path[PATH_ROOM];
  const size_t size = find_path(module->dlpi_name, path);
  struct hitrace__text id = {0};
  for (size_t at = 0; at < module->dlpi_phnum && id.size == 0; at++) {
    const ElfW(Phdr) *segment = &module->dlpi_phdr[at];
    if (segment->p_type != PT_NOTE) continue;
    id = hitrace__build_id_in(
        hitrace__text_at((const char *)(module->dlpi_addr + segment->p_vaddr),
                         segment->p_memsz),
        segment->p_align);
  }
  struct hitrace__file_stamp stamp = {0};
  struct stat file;
  /* The program's link leads to its file even once another has the path. */
  if (id.size == 0 &&
      stat(module->dlpi_name[0] == '\0' ? "/proc/self/exe" : path, &file) ==
          0) {
    stamp = hitrace__stamp_of(&file);
  }
  if (id.size == 0) id = hitrace__text_at((const char *)&stamp, sizeof stamp);
  walk->is_full |= walk->module_count == MAX_MODULES;
  if (!add_field(walk, HITRACE__FIELD_MODULE, id,
                 hitrace__text_at(path, size))) {
    return false;
  }
  walk->modules[walk->module_count++] = module->dlpi_phdr;
  return true;
}

static int visit_module(struct dl_phdr_info *module, size_t size, void *state) {
  (void)size;
  struct walk *walk = state;
  const uint64_t offset = walk->address - module->dlpi_addr;
  bool is_inside = false;
  for (size_t at = 0; at < module->dlpi_phnum; at++) {
    const ElfW(Phdr) *segment = &module->dlpi_phdr[at];
    is_inside |= segment->p_type == PT_LOAD &&
                 offset - segment->p_vaddr < segment->p_memsz;
  }
  if (!is_inside) return 0;
  uint8_t number = 0;
  while (number < walk->module_count &&
         walk->modules[number] != module->dlpi_phdr) {
    number++;
  }
  if (number < walk->module_count || add_module(walk, module)) {
    add_field(walk, HITRACE__FIELD_ADDRESS,
              hitrace__text_at((const char *)&number, 1),
              hitrace__text_at((const char *)&offset,
                               offset <= UINT32_MAX ? 4 : sizeof offset));
  }
  return 1;
}

/* A return address can be on the next line, or in the next function. */
static void add_frame(struct walk *walk, uintptr_t address, bool is_exact) {
  walk->address = address - !is_exact;
  walk->frame_count++;
  dl_iterate_phdr(visit_module, walk);
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame,
                                       void *state) {
  struct walk *walk = state;
  int is_exact = 0;
  const uintptr_t address = address_of(frame, &is_exact);
  if (walk->has_reached_first) add_frame(walk, address, is_exact != 0);
  walk->has_reached_first |= address == walk->first;
  return walk->is_full || walk->frame_count == HITRACE__MAX_FRAMES
             ? _URC_END_OF_STACK
             : _URC_NO_REASON;
}

void hitrace__native_stack_write(struct hitrace__death_note *note,
                                 uintptr_t first, bool is_exact) {
  struct walk walk = {.note = note, .first = first};
  add_frame(&walk, first, is_exact);
  if (unwind != NULL) unwind(visit_frame, &walk);
}

static void load_unwinder(void) {
  void *const library = dlopen("libgcc_s.so.1", RTLD_NOW);
  void *const functions[] = {
      library != NULL ? dlsym(library, "_Unwind_Backtrace") : NULL,
      library != NULL ? dlsym(library, "_Unwind_GetIPInfo") : NULL};
  if (functions[0] == NULL || functions[1] == NULL) {
    dlerror();
    return;
  }
  memcpy((void *)&address_of, (const void *)&functions[1], sizeof address_of);
  memcpy((void *)&unwind, (const void *)&functions[0], sizeof unwind);
  /* Its first run sets up tables, which a signal handler must not do either. */
  unwind(visit_frame, &(struct walk){.is_full = true});
}

void hitrace__native_stack_prepare(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_unwinder);
}

/* What tells one build of an ELF file from another. */
#ifndef HITRACE_COMMON_BUILD_ID_H
#define HITRACE_COMMON_BUILD_ID_H

#include <elf.h>
#include <sys/stat.h>

#include "common/text.h"

/* The build id among a segment's notes, or an empty text. */
static inline struct hitrace__text hitrace__build_id_in(
    struct hitrace__text notes, uint64_t alignment) {
  const uint64_t mask = alignment == 8 ? 7 : 3;
  Elf64_Nhdr head;
  for (uint64_t at = 0; at + sizeof head <= notes.size;) {
    memcpy(&head, notes.data + at, sizeof head);
    const uint64_t name = at + sizeof head;
    const uint64_t body = (name + head.n_namesz + mask) & ~mask;
    if (body + head.n_descsz > notes.size) break;
    if (head.n_type == NT_GNU_BUILD_ID && head.n_namesz == sizeof "GNU" &&
        memcmp(notes.data + name, "GNU", sizeof "GNU") == 0 &&
        head.n_descsz <= UINT8_MAX) {
      return hitrace__text_at(notes.data + body, head.n_descsz);
    }
    at = (body + head.n_descsz + mask) & ~mask;
  }
  return hitrace__text_at(NULL, 0);
}

/* Stands in for the build id of a file that has none. */
struct hitrace__file_stamp {
  int64_t size, modified_s, modified_ns;
};

static inline struct hitrace__file_stamp hitrace__stamp_of(
    const struct stat *file) {
  return (struct hitrace__file_stamp){file->st_size, file->st_mtim.tv_sec,
                                      file->st_mtim.tv_nsec};
}

#endif

#include "reader/analysis/death/binary.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/build_id.h"

/* Empty unless all of it is inside. */
static struct hitrace__text part_of(struct hitrace__text whole, uint64_t offset,
                                    uint64_t size) {
  return offset <= whole.size && size <= whole.size - offset
             ? hitrace__text_at(whole.data + offset, size)
             : hitrace__text_at(NULL, 0);
}

static bool copy_item(struct hitrace__text whole, uint64_t table,
                      uint64_t index, void *item, size_t size) {
  const struct hitrace__text part = part_of(whole, table + index * size, size);
  if (part.size != 0) memcpy(item, part.data, size);
  return part.size != 0;
}

static bool is_build(struct hitrace__text binary, const struct stat *file,
                     struct hitrace__text wanted) {
  Elf64_Ehdr head;
  if (!copy_item(binary, 0, 0, &head, sizeof head) ||
      memcmp(head.e_ident, ELFMAG, SELFMAG) != 0 ||
      head.e_ident[EI_CLASS] != ELFCLASS64) {
    return false;
  }
  Elf64_Phdr segment;
  for (size_t at = 0; at < head.e_phnum && copy_item(binary, head.e_phoff, at,
                                                     &segment, sizeof segment);
       at++) {
    if (segment.p_type != PT_NOTE) continue;
    const struct hitrace__text id = hitrace__build_id_in(
        part_of(binary, segment.p_offset, segment.p_filesz), segment.p_align);
    if (id.size != 0) return hitrace__text_equal(id, wanted);
  }
  const struct hitrace__file_stamp stamp = hitrace__stamp_of(file);
  return hitrace__text_equal(
      hitrace__text_at((const char *)&stamp, sizeof stamp), wanted);
}

struct hitrace__text hitrace__binary_open(const char *path,
                                          struct hitrace__text build_id) {
  const struct hitrace__text none = {0};
  /* The path is recorded text, and merely opening a device can do things. */
  struct stat file;
  if (path[0] != '/' || stat(path, &file) != 0 || !S_ISREG(file.st_mode)) {
    return none;
  }
  const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) return none;
  const void *bytes =
      fstat(fd, &file) == 0
          ? mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
          : MAP_FAILED;
  close(fd);
  if (bytes == MAP_FAILED) return none;
  const struct hitrace__text binary =
      hitrace__text_at(bytes, (size_t)file.st_size);
  if (is_build(binary, &file, build_id)) return binary;
  hitrace__binary_close(binary);
  return none;
}

void hitrace__binary_close(struct hitrace__text binary) {
  if (binary.size != 0) munmap((void *)binary.data, binary.size);
}

static struct hitrace__text symbol_in(struct hitrace__text symbols,
                                      struct hitrace__text names,
                                      uint64_t address) {
  Elf64_Sym symbol;
  for (size_t at = 0; copy_item(symbols, 0, at, &symbol, sizeof symbol); at++) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
        address - symbol.st_value < symbol.st_size &&
        symbol.st_name < names.size) {
      const char *name = names.data + symbol.st_name;
      return hitrace__text_at(name, strnlen(name, names.size - symbol.st_name));
    }
  }
  return hitrace__text_at(NULL, 0);
}

struct hitrace__text hitrace__binary_symbol(struct hitrace__text binary,
                                            uint64_t address) {
  struct hitrace__text name = {0};
  Elf64_Ehdr head = {0};
  copy_item(binary, 0, 0, &head, sizeof head);
  for (size_t at = 0; at < head.e_shnum && name.size == 0; at++) {
    Elf64_Shdr table;
    Elf64_Shdr names;
    if (copy_item(binary, head.e_shoff, at, &table, sizeof table) &&
        (table.sh_type == SHT_SYMTAB || table.sh_type == SHT_DYNSYM) &&
        copy_item(binary, head.e_shoff, table.sh_link, &names, sizeof names)) {
      name =
          symbol_in(part_of(binary, table.sh_offset, table.sh_size),
                    part_of(binary, names.sh_offset, names.sh_size), address);
    }
  }
  return name;
}

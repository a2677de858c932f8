/* Makes a recording's file long enough, and its pages ready to store to.
 *
 * That takes the kernel far longer than filling them takes us, so once a file
 * is busy a thread does it ahead of the writers. The caller holds the
 * recorder's lock; that thread never takes it. */
#ifndef HITRACE_CORE_GROWTH_H
#define HITRACE_CORE_GROWTH_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct hitrace__growth {
  const char *path;
  int fd;
  dev_t device;
  ino_t inode;
  char *mapping;
  size_t mapped_size;
  /* Whether pages that were filled long ago may leave the resident set. */
  bool evicts;
  size_t evicted_size;
  _Atomic size_t ready_size;
  _Atomic size_t used_size;
  _Atomic size_t wanted_size;
};

/* Makes the first `size` bytes ready, and notes that they are in use. */
int hitrace__grow(struct hitrace__growth *growth, size_t size);

/* Gives back the space that is ready but not in use. The file can still grow.
 */
void hitrace__growth_trim(struct hitrace__growth *growth);

/* Once this returns, the thread has let go of `growth`. */
void hitrace__growth_stop(const struct hitrace__growth *growth);

/* Fails with -ENOENT if the file was removed, or -EBADF if the program has
 * closed our descriptor, whose number may now be another file's. */
int hitrace__growth_check_file(const struct hitrace__growth *growth);

/* A descriptor of the file that the caller is to close, or an error. */
int hitrace__growth_open_again(struct hitrace__growth *growth);

/* Until it is allowed, and in the child of a fork, writers do all growing. */
void hitrace__growth_allow_thread(bool is_allowed);

void hitrace__growth_before_fork(void);
void hitrace__growth_after_fork(bool in_child);

#endif

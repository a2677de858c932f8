/* One recording file: its header, its growth and the reuse of its chunks. The
 * caller holds the recorder's lock. */
#ifndef HITRACE_CORE_FILE_H
#define HITRACE_CORE_FILE_H

#include <hitrace/hitrace.h>
#include <limits.h>

#include "common/format.h"
#include "core/record/growth.h"
#include "core/ring/ring.h"

#define HITRACE__DRAFT_SUFFIX ".new"

struct hitrace__file_options {
  char dir[PATH_MAX]; /* absolute */
  hitrace_mode mode;
  uint64_t size;
  const char *script;
  bool is_made_at_fork;
  char service[sizeof((struct hitrace__file_header *)0)->service];
  char resource_attributes[sizeof((struct hitrace__file_header *)0)
                               ->resource_attributes];
};

struct hitrace__file {
  struct hitrace__file_header *header; /* where the mapping starts */
  struct hitrace__growth growth;
  /* The header has these too, but another program could change it. */
  pid_t pid;
  uint32_t chunk_size;
  uint32_t chunk_limit;
  uint32_t chunk_count;
  uint64_t sequence;
  struct hitrace__ring *ring; /* NULL in full mode */
  /* The ring's `turns` when it is next time to look for idle writers. */
  uint64_t next_look;
  char path[PATH_MAX];
};

int hitrace__file_create(struct hitrace__file *file,
                         const struct hitrace__file_options *options);

/* Stores in `*chunk` one whose `sequence` is 0. Fails with -ENOBUFS when the
 * file has none to give, which is no fault. */
int hitrace__file_take_chunk(struct hitrace__file *file,
                             struct hitrace__chunk_header **chunk);

/* Whether it has yet to use some chunk that a writer can have. */
bool hitrace__file_can_grow(const struct hitrace__file *file);

/* Says how the recording ended, and cuts off the unused end of the file. */
void hitrace__file_finish(struct hitrace__file *file,
                          enum hitrace__file_state state, int error);

/* Lets go of the file. Its addresses stay writable until it is unmapped. If
 * this fails they are still the file's. */
int hitrace__file_close(struct hitrace__file *file);
void hitrace__file_unmap(struct hitrace__file *file);

/* Makes `dir` and its parents, for the owner alone. */
int hitrace__make_directory(const char *dir);

#endif

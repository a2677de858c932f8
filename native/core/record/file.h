/* One recording file: its header, its growth and the reuse of its chunks. The
 * caller holds the recorder's lock. */
#ifndef HITRACE_CORE_FILE_H
#define HITRACE_CORE_FILE_H

#include <hitrace/hitrace.h>
#include <limits.h>

#include "common/format.h"
#include "core/record/growth.h"

#define HITRACE__DRAFT_SUFFIX ".new"

struct hitrace__file_options {
  char dir[PATH_MAX]; /* absolute */
  hitrace_mode mode;
  uint64_t size;
  const char *script;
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
  /* In a ring, the queue of filled chunks, oldest first. Else NULL. */
  struct hitrace__filled_chunk *filled;
  uint32_t filled_start;
  uint32_t filled_count;
  char path[PATH_MAX];
};

int hitrace__file_create(struct hitrace__file *file,
                         const struct hitrace__file_options *options);

/* Stores in `*chunk` one whose `sequence` is 0. Fails with -ENOBUFS when the
 * file has none to give, which is no fault. */
int hitrace__file_take_chunk(struct hitrace__file *file,
                             struct hitrace__chunk_header **chunk);

void hitrace__file_return_chunk(struct hitrace__file *file,
                                struct hitrace__chunk_header *chunk,
                                uint64_t last_ns);

/* Says how the recording ended, and cuts off the unused end of the file. */
void hitrace__file_finish(struct hitrace__file *file,
                          enum hitrace__file_state state, int error);

/* Lets go of the file. Its addresses stay writable until it is unmapped. */
void hitrace__file_close(struct hitrace__file *file);
void hitrace__file_unmap(struct hitrace__file *file);

/* Makes `dir` and its parents, for the owner alone. */
int hitrace__make_directory(const char *dir);

#endif

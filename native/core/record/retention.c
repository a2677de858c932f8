#include "core/record/retention.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/format.h"
#include "common/text.h"
#include "common/watch.h"

enum { KEPT_OF_A_KIND = 20 };

struct header_page {
  union {
    struct hitrace__file_header header;
    char room[HITRACE__DEATH_NOTE_OFFSET];
  };
  struct hitrace__death_note note;
};

struct dead_ring {
  bool has_crashed;
  int64_t last_used_ns;
  uint64_t size;
  char name[NAME_MAX + 1];
};

struct survey {
  DIR *listing;
  bool wants_rings;
  struct dead_ring *dead; /* the first to go comes first */
  size_t count, capacity, crash_count;
  uint64_t live_size, dead_size;
};

static bool has_our_suffix(const char *name) {
  const char *dot = strrchr(name, '.');
  return dot != NULL && strcmp(dot, HITRACE__FILE_SUFFIX) == 0;
}

/* Not every file system notes a store to a mapping in the file's time. */
static int64_t last_used_ns(const struct hitrace__file_header *header,
                            const struct stat *status) {
  const int64_t modified =
      (int64_t)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec;
  const int64_t wrapped =
      (int64_t)(header->overwritten_ns + (uint64_t)header->wall_offset_ns);
  return modified > wrapped ? modified : wrapped;
}

static bool has_crashed(const struct header_page *page) {
  if (page->note.cause != HITRACE__NOTED_NOTHING) return true;
  if (page->note.waited != 0) return page->note.waited != 1;
  return page->header.state == HITRACE__FILE_RECORDING &&
         !hitrace__may_have_daemonised(&page->header);
}

static void add_dead(struct survey *survey, const char *name,
                     const struct header_page *page,
                     const struct stat *status) {
  if (survey->count == survey->capacity) {
    const size_t capacity = 2 * (survey->capacity + KEPT_OF_A_KIND);
    void *larger = realloc(survey->dead, capacity * sizeof *survey->dead);
    if (larger == NULL) return;
    survey->dead = larger;
    survey->capacity = capacity;
  }
  struct dead_ring *ring = &survey->dead[survey->count++];
  ring->has_crashed = has_crashed(page);
  ring->last_used_ns = last_used_ns(&page->header, status);
  ring->size = (uint64_t)status->st_size;
  hitrace__copy_string(ring->name, sizeof ring->name, name);
  survey->crash_count += ring->has_crashed;
  survey->dead_size += ring->size;
}

static void look_at(struct survey *survey, const char *name) {
  struct stat status;
  if (fstatat(dirfd(survey->listing), name, &status, AT_SYMLINK_NOFOLLOW) !=
          0 ||
      !S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
      (!survey->wants_rings && status.st_size != HITRACE__FILE_HEADER_SIZE)) {
    return;
  }
  const int fd = openat(dirfd(survey->listing), name,
                        O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (fd < 0) return;
  /* The lock first, so that the header of a dead file is its last. */
  const bool is_dead = flock(fd, LOCK_SH | LOCK_NB) == 0;
  struct header_page page;
  const struct hitrace__file_header *header = &page.header;
  const bool is_ours =
      pread(fd, &page, sizeof page, 0) == sizeof page &&
      memcmp(header->magic, HITRACE__FILE_MAGIC, sizeof header->magic) == 0 &&
      header->version == HITRACE__FORMAT_VERSION &&
      header->state != HITRACE__FILE_SNAPSHOT;
  close(fd);
  if (!is_ours) return;
  if (hitrace__is_unused(header)) {
    if (is_dead) unlinkat(dirfd(survey->listing), name, 0);
  } else if (header->mode == HITRACE__FILE_RING && !is_dead) {
    survey->live_size += HITRACE__FILE_HEADER_SIZE +
                         (uint64_t)header->chunk_limit * header->chunk_size;
  } else if (header->mode == HITRACE__FILE_RING) {
    add_dead(survey, name, &page, &status);
  }
}

static int compare_worth(const void *left, const void *right) {
  const struct dead_ring *a = left;
  const struct dead_ring *b = right;
  if (a->has_crashed != b->has_crashed) return a->has_crashed ? 1 : -1;
  return (a->last_used_ns > b->last_used_ns) -
         (a->last_used_ns < b->last_used_ns);
}

static struct survey start_survey(const char *dir, bool wants_rings) {
  struct survey survey = {.listing = opendir(dir), .wants_rings = wants_rings};
  for (const struct dirent *entry;
       survey.listing != NULL && (entry = readdir(survey.listing)) != NULL;) {
    if (has_our_suffix(entry->d_name)) look_at(&survey, entry->d_name);
  }
  if (survey.count != 0)
    qsort(survey.dead, survey.count, sizeof *survey.dead, compare_worth);
  return survey;
}

static void end_survey(const struct survey *survey) {
  free(survey->dead);
  if (survey->listing != NULL) closedir(survey->listing);
}

/* Another process that starts can be removing the same one. */
static void remove_ring(struct survey *survey, struct dead_ring *ring) {
  if (ring->name[0] == '\0') return;
  unlinkat(dirfd(survey->listing), ring->name, 0);
  survey->dead_size -= ring->size;
  ring->name[0] = '\0';
}

void hitrace__prune_rings(const char *dir, struct hitrace__budget budget) {
  struct survey survey = start_survey(dir, true);
  const size_t first_crash = survey.count - survey.crash_count;
  for (size_t at = 0; at < survey.count; at++) {
    const size_t kind_end = at < first_crash ? first_crash : survey.count;
    if (kind_end - at > KEPT_OF_A_KIND) remove_ring(&survey, &survey.dead[at]);
  }
  for (size_t at = 0; at < survey.count; at++) {
    if (survey.dead_size <= budget.dead &&
        survey.dead_size + survey.live_size <= budget.total)
      break;
    remove_ring(&survey, &survey.dead[at]);
  }
  end_survey(&survey);
}

bool hitrace__remove_a_ring(const char *dir) {
  struct survey survey = start_survey(dir, true);
  bool has_removed = false;
  for (size_t at = 0; at < survey.count && !has_removed; at++) {
    has_removed =
        unlinkat(dirfd(survey.listing), survey.dead[at].name, 0) == 0 ||
        errno == ENOENT;
  }
  end_survey(&survey);
  return has_removed;
}

void hitrace__prune_unused(const char *dir) {
  const struct survey survey = start_survey(dir, false);
  end_survey(&survey);
}

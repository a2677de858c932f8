#include "core/record/growth.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/os/os.h"

enum {
  /* Aligned steps let the kernel use large pages of its cache. */
  SMALL_STEP = 64 * 1024,
  LARGE_STEP = 256 * 1024,
  /* A smaller file is not worth a thread, or the space that it takes ahead. */
  BUSY_SIZE = 1024 * 1024,
  MAX_LEAD = 4 * 1024 * 1024,
  RESIDENT_SIZE = 4 * 1024 * 1024,
  /* The thread ends soon after its work, so it keeps no process alive. */
  IDLE_MS = 200,
};

/* Guards all growing. A file stays open while it is the target of a holder. */
static struct hitrace__lock lock = HITRACE__LOCK_INIT;
static struct hitrace__growth *_Atomic target;
static _Atomic uint32_t request_count;
static _Atomic bool has_thread;
static _Atomic bool may_have_thread;

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

static int check(const struct hitrace__growth *growth, int fd) {
  struct stat status;
  if (fstat(fd, &status) != 0 || status.st_dev != growth->device ||
      status.st_ino != growth->inode) {
    return -EBADF;
  }
  return status.st_nlink == 0 ? -ENOENT : 0;
}

int hitrace__growth_check_file(const struct hitrace__growth *growth) {
  return check(growth, growth->fd);
}

/* Daemons close every descriptor as they start. The mapping stays, and holds
 * the file's lock. */
static int recover_descriptor(struct hitrace__growth *growth) {
  const int error = check(growth, growth->fd);
  if (error != -EBADF) return error;
  const int fd =
      hitrace__os_open(growth->path, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
  if (fd < 0) return -EBADF;
  if (check(growth, fd) == 0) {
    growth->fd = fd;
    return 0;
  }
  close(fd);
  return -EBADF;
}

int hitrace__growth_open_again(struct hitrace__growth *growth) {
  hitrace__lock(&lock);
  int result = recover_descriptor(growth);
  if (result == 0)
    result = fcntl(growth->fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  /* EINVAL says that the limit is below even the lowest number. */
  if (result == -1) result = errno == EINVAL ? -EMFILE : -errno;
  hitrace__unlock(&lock);
  return result;
}

/* Writing zeros both reserves the space and fills the page cache, which is
 * three times as quick as fallocate() and a fault for each page. */
static int write_zeros(int fd, size_t from, size_t to) {
  static char zeros[LARGE_STEP];
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && to > limit.rlim_cur) {
    return -EFBIG; /* rather than SIGXFSZ */
  }
  while (from < to) {
    const ssize_t written = pwrite(fd, zeros, to - from, (off_t)from);
    if (written == 0) return -ENOSPC;
    if (written < 0 && errno != EINTR) return -errno;
    if (written > 0) from += (size_t)written;
  }
  return 0;
}

/* Grows to the next multiple of `step`. */
static int take_step(struct hitrace__growth *growth, int fd, size_t step) {
  const size_t from = growth->ready_size;
  const size_t to = smaller((from / step + 1) * step, growth->mapped_size);
  int error = write_zeros(fd, from, to);
  if (error == 0)
    error = hitrace__os_prefault(growth->mapping + from, to - from);
  if (error != 0) return error;
  growth->ready_size = to;

  /* What is written stays in the page cache, without looking like a leak. */
  if (growth->evicts &&
      growth->used_size - growth->evicted_size > RESIDENT_SIZE) {
    hitrace__os_evict(growth->mapping + growth->evicted_size,
                      RESIDENT_SIZE / 2);
    growth->evicted_size += RESIDENT_SIZE / 2;
  }
  return 0;
}

/* Returns whether the thread is of further use: it has one file's descriptor.
 * A failure is left for the writer that needs the space to find. */
static bool catch_up(int fd) {
  for (;;) {
    hitrace__lock(&lock);
    struct hitrace__growth *growth = target;
    const bool is_ours = growth != NULL && check(growth, fd) == 0;
    const bool has_grown = is_ours &&
                           growth->ready_size < growth->wanted_size &&
                           take_step(growth, fd, LARGE_STEP) == 0;
    hitrace__unlock(&lock);
    if (!has_grown) return is_ours;
  }
}

/* A request that comes just as this ends is missed, and a writer does the work.
 */
static void *grow_ahead(void *unused) {
  hitrace__os_never_preempt();
  hitrace__lock(&lock);
  const struct hitrace__growth *growth = target;
  const int fd =
      growth != NULL && check(growth, growth->fd) == 0 ? growth->fd : -1;
  if (fd >= 0) hitrace__os_keep_only(fd);
  hitrace__unlock(&lock);
  for (uint32_t served = request_count;
       catch_up(fd) &&
       hitrace__os_wait(&request_count, served, IDLE_MS) == 0;) {
    served = request_count;
  }
  has_thread = false;
  return unused;
}

static void ask_ahead(struct hitrace__growth *growth, size_t size) {
  const size_t lead = smaller(size, MAX_LEAD);
  if (size < BUSY_SIZE || size + lead / 2 <= growth->wanted_size ||
      growth->wanted_size == growth->mapped_size) {
    return;
  }
  growth->wanted_size = smaller(size + lead, growth->mapped_size);
  target = growth;
  request_count++;
  if (has_thread) {
    hitrace__os_wake(&request_count);
  } else if (may_have_thread) {
    has_thread = true;
    if (hitrace__os_start_thread(grow_ahead, "hitrace-grow") != 0)
      has_thread = false;
  }
}

int hitrace__grow(struct hitrace__growth *growth, size_t size) {
  growth->used_size = size;
  ask_ahead(growth, size);
  if (size <= growth->ready_size) return 0;
  hitrace__lock(&lock);
  int error = recover_descriptor(growth);
  while (error == 0 && growth->ready_size < size) {
    /* A process that never records an event takes one page. */
    error = take_step(growth, growth->fd,
                      growth->ready_size == 0 ? size : SMALL_STEP);
  }
  hitrace__unlock(&lock);
  return error;
}

void hitrace__growth_stop(const struct hitrace__growth *growth) {
  hitrace__lock(&lock);
  if (target == growth) {
    target = NULL;
    request_count++;
    if (has_thread) hitrace__os_wake(&request_count);
  }
  hitrace__unlock(&lock);
}

void hitrace__growth_trim(struct hitrace__growth *growth) {
  hitrace__lock(&lock);
  growth->wanted_size = 0;
  if (growth->used_size < growth->ready_size &&
      recover_descriptor(growth) == 0 &&
      ftruncate(growth->fd, (off_t)growth->used_size) == 0) {
    growth->ready_size = growth->used_size;
  }
  hitrace__unlock(&lock);
}

void hitrace__growth_allow_thread(bool is_allowed) {
  may_have_thread = is_allowed;
}

void hitrace__growth_before_fork(void) { hitrace__lock(&lock); }

void hitrace__growth_after_fork(bool in_child) {
  if (in_child) has_thread = may_have_thread = false;
  hitrace__unlock(&lock);
}

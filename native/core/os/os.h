/* The seam around calls that only Linux has, or that need care to leave the
 * traced program alone. Failures are negative errno values. */
#ifndef HITRACE_CORE_OS_H
#define HITRACE_CORE_OS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HITRACE__THREAD_NAME_SIZE = 16 };

/* The host's boot time, once the time namespace has been looked up. */
uint64_t hitrace__os_boot_ns(void);
void hitrace__os_find_time_namespace(void);
/* Unix time minus boot time. */
int64_t hitrace__os_wall_offset_ns(void);
/* Whether the kernel keeps time by the counter that hitrace__ticks() reads. */
bool hitrace__os_trusts_counter(void);
void hitrace__os_boot_id(char *out, size_t size);

uint64_t hitrace__os_random(void);
uint32_t hitrace__os_thread_id(void);
bool hitrace__os_is_main_thread(void);
void hitrace__os_thread_name(char out[HITRACE__THREAD_NAME_SIZE]);
const char *hitrace__os_process_name(void);
/* NULL if the variable is unset or empty, or the program is set-user-ID. */
const char *hitrace__os_setting(const char *name);

/* Starts a detached thread that receives none of the program's signals. */
int hitrace__os_start_thread(void *(*run)(void *), const char *name);

/* Stops the calling thread from taking the CPU off another when it wakes. */
void hitrace__os_never_preempt(void);

/* Opens a file with O_CLOEXEC and mode 600, never in the place of a closed
 * stdin, stdout or stderr, where it would get the program's text. */
int hitrace__os_open(const char *path, int flags);
/* Gives the calling thread descriptors of its own, with only `fd` among them,
 * so that the program can neither close nor reuse it. Needs Linux 5.9. */
void hitrace__os_keep_only(int fd);

/* Sleeps while a word, which can be in a shared mapping, is `expected`, for up
 * to the timeout. Fails with -ETIMEDOUT, or -EFAULT if the word is past the end
 * of its file. */
int hitrace__os_wait(const void *word, uint32_t expected, int timeout_ms);
/* Returns how many threads, of any process, were sleeping on `word`. */
int hitrace__os_wake(const void *word);

/* Writes everything, waiting even on a non-blocking descriptor. Raises neither
 * SIGPIPE nor SIGXFSZ. */
int hitrace__os_write(int fd, const void *bytes, size_t size);

/* Faults in the pages of a shared mapping, which turns what would have been
 * SIGBUS into an error. Old kernels cannot, and give 0. */
int hitrace__os_prefault(void *start, size_t size);
/* Takes pages of a shared mapping out of this process's resident set. */
void hitrace__os_evict(void *start, size_t size);
/* Swaps a file mapping for blank memory, so that the file is let go while other
 * threads may still be storing to it. */
int hitrace__os_blank(void *start, size_t size);

/* A mutex whose holder cannot be cancelled, and gets its errno back. */
struct hitrace__lock {
  pthread_mutex_t mutex;
  int cancel_state;
  int saved_errno;
};
#define HITRACE__LOCK_INIT \
  { PTHREAD_MUTEX_INITIALIZER, 0, 0 }

void hitrace__lock(struct hitrace__lock *lock);
void hitrace__unlock(struct hitrace__lock *lock);

/* Writes a line of at most PIPE_BUF bytes to stderr, without waiting. While the
 * thread holds a lock or stderr is full, the line is kept for a later try. */
void hitrace__os_say(const char *line, size_t size);
/* The last try, at exit, which waits a moment. */
void hitrace__os_say_last(void);
/* Leaves the lines to other threads, for good. */
void hitrace__os_stay_silent(void);
/* For the child of a fork, whose parent will say them. */
void hitrace__os_forget_unsaid(void);

#endif

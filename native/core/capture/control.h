/* The control file, through which the command starts and stops a live capture
 * in all of one user's processes.
 *
 *   <dir>/control           one struct hitrace__control
 *   <dir>/capture-<id>/     the capture's recording
 *
 * Processes read the file with pread(), and map it only to sleep on its first
 * word, so no damage to it can raise SIGBUS. Failures are negative errno
 * values.
 */
#ifndef HITRACE_CORE_CONTROL_H
#define HITRACE_CORE_CONTROL_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hitrace__control {
  /* Goes up with each write. */
  uint32_t generation;
  uint32_t version;
  /* The Unix time in ms when the capture began, or 0 for no capture. */
  uint64_t capture_id;
  uint32_t size_kb;
  uint32_t mode;
  uint32_t min_level;
  /* Not 0 if the capture lasts only while a command locks its directory. */
  uint32_t has_owner;
  uint64_t checksum;
};

/* The binding named "control", for the command. */
struct hitrace__control_binding {
  int (*prepare)(const char *setting, char dir[PATH_MAX]);
  int (*read)(const char *dir, struct hitrace__control *out);
  /* Writes `control` and returns how many processes it woke. Fails with -EAGAIN
   * if the file has changed since `control` was read. */
  int (*write)(const char *dir, struct hitrace__control *control);
  /* Makes the capture's directory, and locks it for as long as we live. */
  int (*own_capture)(const char *dir, uint64_t capture_id);
  bool (*is_capturing)(const char *dir, const struct hitrace__control *control);
  void (*capture_dir)(const char *dir, uint64_t capture_id, char out[PATH_MAX]);
};
extern const struct hitrace__control_binding hitrace__control_table;

/* Puts the directory's path in `dir`, and makes it and the file if need be.
 * `setting` is HITRACE_CONTROL, or NULL. Fails with -ENOTSUP if that is "off",
 * and with -EPERM if another user owns the directory or can get into it. */
int hitrace__control_prepare(const char *setting, char dir[PATH_MAX]);

int hitrace__control_open(const char *dir, int flags);
/* 0 if there is no file. */
uint64_t hitrace__control_inode(const char *dir);

/* These two fail with -EBADMSG for a damaged file, and then give no capture. */
int hitrace__control_parse(const void *bytes, size_t size,
                           struct hitrace__control *out);
int hitrace__control_read(int fd, struct hitrace__control *out);

/* False too once the capture's owner has died. */
bool hitrace__control_is_capturing(const char *dir,
                                   const struct hitrace__control *control);
void hitrace__control_capture_dir(const char *dir, uint64_t capture_id,
                                  char out[PATH_MAX]);

#endif

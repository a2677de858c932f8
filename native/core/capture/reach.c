#include "core/capture/reach.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/warn.h"

static uid_t first_user;
static struct stat first_root;

void hitrace__reach_startup(void) {
  first_user = geteuid();
  stat("/", &first_root);
}

static bool has_new_root(void) {
  struct stat root;
  return stat("/", &root) == 0 &&
         (root.st_ino != first_root.st_ino || root.st_dev != first_root.st_dev);
}

void hitrace__warn_cannot_record(const char *dir, int error) {
  const unsigned user = geteuid();
  if (has_new_root()) {
    hitrace__warn(
        "cannot record into %s after chroot: %s; bind-mount it at the same "
        "path inside, writable by user %u",
        dir, strerror(-error), user);
  } else if (error == -EACCES && user != first_user) {
    hitrace__warn(
        "cannot record into %s after changing to user %u; give it to that user "
        "with chown, "
        "in a place that the user can reach",
        dir, user);
  } else {
    hitrace__warn("cannot record into %s: %s; the program goes on unrecorded",
                  dir, strerror(-error));
  }
}

bool hitrace__is_outside_root(const char *dir) {
  return has_new_root() && access(dir, F_OK) != 0;
}

bool hitrace__check_reach(const char *dir) {
  static bool has_warned;
  const bool is_jailed = has_new_root();
  if (geteuid() == first_user && !is_jailed) return true;
  if (faccessat(AT_FDCWD, dir, W_OK | X_OK, AT_EACCESS) == 0) return true;
  const int error = -errno;
  const bool can_make_it = error == -ENOENT && (geteuid() == 0 || !is_jailed);
  if (!has_warned && !can_make_it) hitrace__warn_cannot_record(dir, error);
  if (!has_warned && can_make_it && is_jailed) {
    hitrace__warn("after chroot, children record into %s inside the new root",
                  dir);
  }
  has_warned |= is_jailed || !can_make_it;
  return can_make_it;
}

#include "common/time_namespace.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* /proc gives the offsets that our children will have, which after unshare()
 * are not our own. */
static bool shares_clock_with_children(void) {
  struct stat ours;
  struct stat theirs;
  return stat("/proc/self/ns/time", &ours) != 0 ||
         stat("/proc/self/ns/time_for_children", &theirs) != 0 ||
         ours.st_ino == theirs.st_ino;
}

bool hitrace__boot_clock_lead(int64_t *lead_ns) {
  char text[128] = "";
  const int fd = open("/proc/self/timens_offsets", O_RDONLY | O_CLOEXEC);
  if (fd < 0) return false;
  const ssize_t size = read(fd, text, sizeof text - 1);
  close(fd);
  char *at = size > 0 ? strstr(text, "boottime") : NULL;
  if (at == NULL) return false;
  const int64_t seconds = strtoll(at + strlen("boottime"), &at, 10);
  const int64_t ns = seconds * 1000000000 + strtoll(at, NULL, 10);
  if (ns != 0 && !shares_clock_with_children()) return false;
  *lead_ns = ns;
  return true;
}

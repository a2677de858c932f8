/* Tells a recording what only its process's parent can know. */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "common/format.h"
#include "reader/analysis/deaths.h"

enum { NS_PER_SECOND = 1000000000, STARTED_FIELD = 22 };

static int64_t ns_of(clockid_t clock) {
  struct timespec time = {0};
  clock_gettime(clock, &time);
  return (int64_t)time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

/* In Unix time, or 0. */
static int64_t when_we_started(void) {
  char line[1024];
  FILE *file = fopen("/proc/self/stat", "re");
  if (file == NULL) return 0;
  const char *field = fgets(line, sizeof line, file);
  (void)fclose(file);
  if (field != NULL) field = strrchr(line, ')');
  for (int at = 2; field != NULL && at < STARTED_FIELD; at++) {
    field = strchr(field + 1, ' ');
  }
  if (field == NULL) return 0;
  return strtoll(field, NULL, 10) * (NS_PER_SECOND / sysconf(_SC_CLK_TCK)) +
         ns_of(CLOCK_REALTIME) - ns_of(CLOCK_BOOTTIME);
}

void hitrace__note_wait_status(const char *dir, uint32_t pid, int status) {
  DIR *folder = opendir(dir);
  if (folder == NULL) return;
  /* In a container, the files of earlier runs have the same pid. */
  uint64_t latest_ns = (uint64_t)when_we_started();
  int latest = -1;
  for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
    if (strtoul(entry->d_name, NULL, 10) != pid) continue;
    int fd = openat(dirfd(folder), entry->d_name,
                    O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct hitrace__file_header header;
    if (fd >= 0 && read(fd, &header, sizeof header) == sizeof header &&
        memcmp(header.magic, HITRACE__FILE_MAGIC, sizeof header.magic) == 0 &&
        header.pid == pid && header.state != HITRACE__FILE_SNAPSHOT &&
        header.started_ns + (uint64_t)header.wall_offset_ns >= latest_ns) {
      latest_ns = header.started_ns + (uint64_t)header.wall_offset_ns;
      const int earlier = latest;
      latest = fd;
      fd = earlier;
    }
    if (fd >= 0) close(fd);
  }
  closedir(folder);
  if (latest < 0) return;
  const uint32_t waited = (uint32_t)status + 1;
  (void)!pwrite(latest, &waited, sizeof waited,
                HITRACE__DEATH_NOTE_OFFSET +
                    offsetof(struct hitrace__death_note, waited));
  close(latest);
}

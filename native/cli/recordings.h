/* Finds the recording that a command is about, and says what is wrong with it.
 */
#ifndef HITRACE_CLI_RECORDINGS_H
#define HITRACE_CLI_RECORDINGS_H

#include <limits.h>

#include "cli/call.h"
#include "reader/stream/reader.h"

/* Directories or files. */
struct hitrace__paths {
  const char *const *names;
  size_t count;
  char *found; /* the one name, if none was given; free() it */
};

/* What HITRACE_DIR names. False if nothing. */
bool hitrace__named_recording(char dir[PATH_MAX]);

bool hitrace__holds_recording(const char *dir);

/* With no path given, takes HITRACE_DIR, the working directory, or the only
 * recording in it. `*paths` must then stay in place. */
int hitrace__find_recordings(struct hitrace__call *call,
                             struct hitrace__paths *paths);

/* "a, b", for a message. */
const char *hitrace__listed_paths(struct hitrace__terminal *terminal,
                                  const struct hitrace__paths *paths);

/* Fails if no file can be read, unless following. */
int hitrace__open_recordings(const struct hitrace__paths *paths,
                             const struct hitrace__read_options *options,
                             struct hitrace__reader **reader);

/* Says what could not be read, from the `first` problem on. Call it after
 * reading, when all of that is known. Unreadable input is a failure. */
int hitrace__say_problems(const struct hitrace__reader *reader, size_t first);

/* Says what the recorder could not keep. */
void hitrace__say_losses(const struct hitrace__reader *reader);

#endif

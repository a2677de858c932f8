/* Turns an input into the files of a recording, which are kept in memory.
 *
 * Real files are mostly zeros, and one added byte spoils the rest. So an input
 * is copied as it is, but for these marks:
 *
 *   "~~~p"  pads the header or the chunk to its full size
 *   "~~~s"  the same, after making the chunk's `published` true
 *   "~~~f"  starts another file
 *   "~~~l"  locks the file, as a live writer does
 */
#ifndef HITRACE_TEST_FUZZ_FILES_H
#define HITRACE_TEST_FUZZ_FILES_H

#include "fuzz.h"
#include "reader/stream/reader.h"

/* Both replace all earlier files. */
void unpack_files(struct input input);
void set_file(const void *bytes, size_t size);

/* Gives NULL only for a bad position. */
struct hitrace__reader *open_files(struct hitrace__read_options options);

/* Checks the reader's problems, closes it, and returns how many it had. */
size_t close_files(struct hitrace__reader *reader);

/* Takes three bytes. Times count from the start of the reader's recording. */
struct hitrace__filter take_filter(struct input *input,
                                   const struct hitrace__reader *reader);

static inline struct input written_to(struct hitrace__output out) {
  CHECK(!out.failed);
  return (struct input){out.data != NULL ? out.data : "", out.size};
}

#endif

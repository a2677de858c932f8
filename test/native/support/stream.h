/* Streams of events in which every byte follows from the stream and the
 * event's number, so that a reader can tell a false or mixed one. */
#ifndef HITRACE_TEST_STREAM_H
#define HITRACE_TEST_STREAM_H

#include <pthread.h>

#include "reader/stream/reader.h"

enum { STREAM_COUNT = 8 };

struct stream {
  uint32_t index;
  /* How many calls have returned. */
  _Atomic uint64_t completed;
};

void write_events(struct stream *stream, uint64_t count);
/* Writes from a new thread that then exits. */
void write_events_on_thread(struct stream *stream, uint64_t count);
pthread_t start_thread(void *(*run)(void *), void *argument);

/* Zero is before any event. */
struct tally {
  uint64_t events, gaps, overwritten, problems;
  /* For each stream: how many were read, and one past the last one's number. */
  uint64_t count[STREAM_COUNT], end[STREAM_COUNT];
  bool is_past_begins[STREAM_COUNT];
};

/* Reads what the reader has. Each event must be true, and in its order. */
void check_events(struct hitrace__reader *reader, struct tally *tally);
struct hitrace__reader *open_reader(const char *dir, bool follow);
struct tally check_recording(const char *dir);

/* So many events make a file busy enough for a thread to grow it. */
enum { BUSY_EVENTS = 40000 };
/* Whether a file in `dir` is longer than its writers would have made it. */
bool was_grown_ahead(const char *dir);

#endif

#include "support/stream.h"

#include <dirent.h>
#include <fcntl.h>
#include <hitrace/trace.h>
#include <stdio.h>
#include <unistd.h>

#include "common/format.h"
#include "support/trial.h"

/* A stream repeats these steps, each time in a new chain. The rest count. */
enum { BEGIN = 0, ASYNC_BEGIN = 2, ASYNC_END = 5, END = 7, STEPS = 8 };
enum { STREAM_SHIFT = 48, LONGEST_TEXT = 600 };

static uint64_t chain_of(uint32_t stream, uint64_t number) {
  return (uint64_t)(stream + 1) << STREAM_SHIFT | number / STEPS;
}

static uint32_t span_of(uint64_t chain) {
  return (uint32_t)(hitrace__mix(chain) >> 38);
}

/* Mostly one of a few, as in a real program, and now and then long and new. */
static const char *text_of(uint64_t key, char out[LONGEST_TEXT + 1]) {
  static const char *const usual[] = {"a", "query", "render the page", "queue"};
  const uint64_t bits = hitrace__mix(key);
  if (bits % 16 != 0) return usual[bits >> 62];
  const size_t size = 1 + (bits >> 8) % LONGEST_TEXT;
  for (size_t at = 0; at < size; at++) {
    out[at] = (char)('a' + (bits >> at % 60) % 26);
  }
  out[size] = '\0';
  return out;
}

static void enter_chain(uint64_t chain) {
  HiTraceId id = {0};
  OH_HiTrace_SetChainId(&id, chain);
  OH_HiTrace_SetSpanId(&id, span_of(chain));
  OH_HiTrace_SetId(&id);
}

static void write_event(uint64_t chain, uint64_t number) {
  char name[LONGEST_TEXT + 1];
  char args[LONGEST_TEXT + 1];
  switch (number % STEPS) {
    case BEGIN:
      OH_HiTrace_StartTraceEx(HITRACE_LEVEL_COMMERCIAL, text_of(chain, name),
                              text_of(~chain, args));
      break;
    case ASYNC_BEGIN:
      OH_HiTrace_StartAsyncTrace(text_of(chain, name), (int32_t)span_of(chain));
      break;
    case ASYNC_END:
      OH_HiTrace_FinishAsyncTrace(text_of(chain, name),
                                  (int32_t)span_of(chain));
      break;
    case END:
      OH_HiTrace_FinishTrace();
      break;
    default:
      OH_HiTrace_CountTrace(text_of(chain + number, name), (int64_t)number);
  }
}

void write_events(struct stream *stream, uint64_t count) {
  uint64_t number = atomic_load(&stream->completed);
  for (uint64_t done = 0; done < count; done++) {
    const uint64_t chain = chain_of(stream->index, number);
    if (done == 0 || number % STEPS == 0) enter_chain(chain);
    write_event(chain, number);
    atomic_store_explicit(&stream->completed, ++number, memory_order_release);
  }
}

pthread_t start_thread(void *(*run)(void *), void *argument) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, run, argument) == 0);
  return thread;
}

struct errand {
  struct stream *stream;
  uint64_t count;
};

static void *run_errand(void *argument) {
  const struct errand *errand = argument;
  write_events(errand->stream, errand->count);
  return NULL;
}

void write_events_on_thread(struct stream *stream, uint64_t count) {
  struct errand errand = {stream, count};
  pthread_join(start_thread(run_errand, &errand), NULL);
}

static bool has_text(struct hitrace__text text, uint64_t key) {
  char room[LONGEST_TEXT + 1];
  const char *expected = text_of(key, room);
  return text.size == strlen(expected) &&
         memcmp(text.data, expected, text.size) == 0;
}

/* Returns the event's step, after checking all that it says. */
static uint64_t check_step(const struct hitrace__event *event) {
  const uint64_t chain = event->id.chain;
  REQUIRE(event->id.span == span_of(chain));
  if (event->type == HITRACE__READ_END) {
    REQUIRE(event->slice == NULL || event->slice->begin.id.chain == chain);
    return END;
  }
  if (event->type == HITRACE__READ_COUNTER) {
    REQUIRE(has_text(event->name, chain + event->value.bits));
    return event->value.bits % STEPS;
  }
  REQUIRE(has_text(event->name, chain));
  if (event->type == HITRACE__READ_BEGIN) {
    REQUIRE(has_text(hitrace__event_details(event).args, ~chain));
    return BEGIN;
  }
  REQUIRE(event->value.bits == span_of(chain));
  if (event->type == HITRACE__READ_ASYNC_BEGIN) return ASYNC_BEGIN;
  REQUIRE(event->type == HITRACE__READ_ASYNC_END);
  return ASYNC_END;
}

static void check_event(const struct hitrace__event *event,
                        struct tally *tally) {
  const uint64_t stream = (event->id.chain >> STREAM_SHIFT) - 1;
  REQUIRE(stream < STREAM_COUNT);
  const uint64_t number =
      (event->id.chain - chain_of((uint32_t)stream, 0)) * STEPS +
      check_step(event);
  REQUIRE(event->type != HITRACE__READ_COUNTER || event->value.bits == number);
  REQUIRE(number >= tally->end[stream]);
  /* A ring keeps the begins of open slices, and not what followed them. */
  tally->gaps += tally->is_past_begins[stream] && number != tally->end[stream];
  tally->is_past_begins[stream] |= event->type != HITRACE__READ_BEGIN &&
                                   event->type != HITRACE__READ_ASYNC_BEGIN;
  tally->end[stream] = number + 1;
  tally->count[stream]++;
  tally->events++;
}

void check_events(struct hitrace__reader *reader, struct tally *tally) {
  for (const struct hitrace__event *event;
       (event = hitrace__reader_next(reader)) != NULL;) {
    if (event->type != HITRACE__READ_NO_END) check_event(event, tally);
  }
  const struct hitrace__overview overview = hitrace__reader_overview(reader);
  tally->overwritten = 0;
  for (size_t index = 0; index < overview.source_count; index++) {
    tally->overwritten += hitrace__reader_source(reader, index)->overwritten;
  }
  for (size_t index = 0; index < overview.problem_count; index++) {
    const struct hitrace__problem *problem =
        hitrace__reader_problem(reader, index);
    /* There is no recording yet. */
    if (strcmp(problem->code, "EMPTY") == 0) continue;
    if (strcmp(problem->code, "MISSING") == 0) continue;
    (void)fprintf(stderr, "%s: %s\n", problem->path, problem->cause);
    tally->problems++;
  }
}

struct hitrace__reader *open_reader(const char *dir, bool follow) {
  struct hitrace__reader *reader = hitrace__reader_open(
      &dir, 1, &(struct hitrace__read_options){.follow = follow});
  REQUIRE(reader != NULL);
  return reader;
}

struct tally check_recording(const char *dir) {
  struct tally tally = {0};
  struct hitrace__reader *reader = open_reader(dir, false);
  check_events(reader, &tally);
  hitrace__reader_close(reader);
  REQUIRE(tally.problems == 0);
  return tally;
}

static bool has_spare_room(int fd) {
  const off_t size = lseek(fd, 0, SEEK_END);
  struct hitrace__file_header header;
  if (pread(fd, &header, sizeof header, 0) != sizeof header) return false;
  return size > header.header_size +
                    (off_t)header.chunk_count * header.chunk_size +
                    2 * (off_t)HITRACE__MAX_CHUNK_SIZE;
}

bool was_grown_ahead(const char *dir) {
  DIR *listing = opendir(dir);
  if (listing == NULL) return false;
  bool is_found = false;
  for (const struct dirent *entry; !is_found && (entry = readdir(listing));) {
    const int fd = openat(dirfd(listing), entry->d_name, O_RDONLY);
    if (fd < 0) continue;
    is_found = has_spare_room(fd);
    close(fd);
  }
  closedir(listing);
  return is_found;
}

/* Damage to one chunk of a good file costs nothing in the others: each of their
 * events is read once, with its name, thread and time. The input picks the
 * chunk, and lists bytes to change. */
#include "common/format.h"
#include "support/files.h"

enum { WRITERS = 2, CHUNKS = 10, EVENTS = 4, FIRST_TID = 100 };
#define STARTED_NS INT64_C(1000000000000)
#define EVENT_GAP_NS INT64_C(1000000)
/* A step back of up to a second is taken for a clock's correction. */
#define TOLERANCE_NS INT64_C(1000000000)

struct chunk {
  struct hitrace__chunk_header header;
  struct hitrace__time_record time;
  struct hitrace__record_head name_head;
  char name[4];
  struct hitrace__event_record events[EVENTS];
};

static struct {
  union {
    struct hitrace__file_header header;
    char header_room[HITRACE__FILE_HEADER_SIZE];
  };
  union {
    struct chunk chunk;
    char bytes[HITRACE__MIN_CHUNK_SIZE];
  } places[CHUNKS];
} file;

static int64_t time_of(uint64_t number) {
  return STARTED_NS + (int64_t)number * EVENT_GAP_NS;
}

static void write_chunk(uint32_t index) {
  const uint64_t base_ns = time_of((uint64_t)index * EVENTS);
  struct chunk *chunk = &file.places[index].chunk;
  *chunk = (struct chunk){
      .header = {.sequence = index + 1,
                 .published = (uint64_t)EVENTS << 32 |
                              offsetof(struct chunk, events[EVENTS]),
                 .base_ns = base_ns,
                 .writer = index % WRITERS,
                 .ordinal = index / WRITERS,
                 .tid = FIRST_TID + index % WRITERS},
      .time = {{HITRACE__RECORD_TIME, 0, sizeof chunk->time}, base_ns, 0},
      .name_head = {HITRACE__RECORD_NAME, 0,
                    sizeof chunk->name_head + sizeof chunk->name},
      .name = "abc"};
  for (uint32_t i = 0; i < EVENTS; i++) {
    chunk->events[i] = (struct hitrace__event_record){
        .head = {HITRACE__EVENT_COUNTER, 0, sizeof chunk->events[i]},
        .offset_ns = i * EVENT_GAP_NS,
        .name = offsetof(struct chunk, name_head),
        .value = (uint64_t)index * EVENTS + i};
  }
}

static void write_file(void) {
  memset(&file, 0, sizeof file);
  file.header =
      (struct hitrace__file_header){.magic = HITRACE__FILE_MAGIC,
                                    .version = HITRACE__FORMAT_VERSION,
                                    .header_size = HITRACE__FILE_HEADER_SIZE,
                                    .chunk_size = HITRACE__MIN_CHUNK_SIZE,
                                    .started_ns = STARTED_NS,
                                    .state = HITRACE__FILE_EXITED,
                                    .ended_ns = time_of(CHUNKS * EVENTS),
                                    .chunk_count = CHUNKS};
  for (uint32_t index = 0; index < CHUNKS; index++) write_chunk(index);
}

static void check_intact(const struct hitrace__event *event) {
  const uint64_t index = event->sequence - 1;
  CHECK(event->value.bits / EVENTS == index);
  CHECK(hitrace__text_equal(event->name, hitrace__text_of("abc")));
  CHECK(event->thread->tid == FIRST_TID + index % WRITERS);
  CHECK(llabs(event->time_ns - time_of(event->value.bits)) <=
        TOLERANCE_NS + CHUNKS * EVENTS * EVENT_GAP_NS);
}

void fuzz(struct input input) {
  write_file();
  const size_t victim = take_choice(&input, CHUNKS);
  while (input.size != 0) {
    const size_t offset = take_choice(&input, sizeof(struct chunk));
    file.places[victim].bytes[offset] = (char)take_number(&input, 1);
  }
  /* Of two chunks with one sequence, nothing shows which is the true one. */
  const uint64_t sequence = file.places[victim].chunk.header.sequence;
  if (sequence != victim + 1 && sequence - 1 < CHUNKS) return;
  set_file(&file, sizeof file);

  struct hitrace__reader *reader =
      open_files((struct hitrace__read_options){0});
  size_t intact = 0;
  const struct hitrace__event *event = NULL;
  while ((event = hitrace__reader_next(reader)) != NULL) {
    if (event->sequence == sequence) continue;
    check_intact(event);
    intact++;
  }
  CHECK(intact == (CHUNKS - 1) * EVENTS);
  const size_t problem_count = close_files(reader);
  /* A process can die while it starts its last chunk. */
  if (sequence == 0 && victim != CHUNKS - 1) CHECK(problem_count != 0);
}

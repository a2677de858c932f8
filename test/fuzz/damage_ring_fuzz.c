/* A ring takes chunks with any bytes in them without leaving its file, and a
 * reader pairs every begin that it finds on damaged shelves. The input lists
 * events to write, and then bytes to change. */
#include "common/annotation.h"
#include "core/ring/ring.h"
#include "support/files.h"

enum { CHUNKS = 10, CHUNK_SIZE = HITRACE__MIN_CHUNK_SIZE, WRITERS = 2 };

static struct {
  union {
    struct hitrace__file_header header;
    char header_room[HITRACE__FILE_HEADER_SIZE];
  };
  union place {
    struct hitrace__chunk_header header;
    char bytes[CHUNK_SIZE];
  } places[CHUNKS];
} file;

static uint64_t sequence;

static void damage(struct input *input, union place *place) {
  const size_t at = take_number(input, 2) % (CHUNK_SIZE - sizeof place->header);
  place->bytes[sizeof place->header + at] = (char)take_number(input, 1);
}

static void fill(struct input *input, union place *place) {
  static const uint8_t types[] = {
      HITRACE__EVENT_BEGIN,       HITRACE__EVENT_END,
      HITRACE__EVENT_ASYNC_BEGIN, HITRACE__EVENT_ASYNC_END,
      HITRACE__EVENT_ANNOTATION,  HITRACE__EVENT_LINK};
  uint64_t size = sizeof place->header;
  uint64_t count = 0;
  for (size_t runs = take_choice(input, 4); runs != 0; runs--) {
    struct hitrace__event_record event = {
        .head = {.type = types[take_choice(input, COUNT(types))],
                 .flags = take_choice(input, 2) * HITRACE__FLAG_OWN_TASK},
        .value = take_number(input, 1)};
    event.head.size = (uint16_t)hitrace__event_size(event.head.type);
    for (size_t left = take_choice(input, 128); left != 0;
         left--, count++, event.value++) {
      memcpy(place->bytes + size, &event, event.head.size);
      size += event.head.size;
    }
  }
  place->header.published = count << 32 | size;
  if (take_choice(input, 4) == 3) damage(input, place);
}

static void turn_ring(struct input *input) {
  struct hitrace__ring *ring =
      hitrace__ring_new(&file.header, &sequence, CHUNK_SIZE, CHUNKS);
  const uint32_t reserve = ring->keeper.shelves.reserve;
  uint32_t used = 0;
  uint32_t ordinals[WRITERS] = {0};
  while (used < reserve)
    hitrace__shelves_add(&ring->keeper.shelves, &file.places[used++].header);
  for (size_t left = CHUNKS + take_choice(input, 64); left != 0; left--) {
    struct hitrace__chunk_header *chunk =
        used < CHUNKS ? &file.places[used++].header : NULL;
    CHECK(chunk != NULL || hitrace__ring_take(ring, &chunk) == 0);
    CHECK(chunk->sequence == 0);
    chunk->sequence = chunk->base_ns = ++sequence;
    chunk->tid = chunk->writer = (uint32_t)take_choice(input, WRITERS);
    chunk->ordinal = ordinals[chunk->writer]++;
    fill(input, (union place *)chunk);
    hitrace__ring_put(ring, chunk, hitrace__find_loose_ends(chunk, CHUNK_SIZE),
                      sequence);
  }
  hitrace__ring_free(ring);
}

void fuzz(struct input input) {
  memset(&file, 0, sizeof file);
  sequence = 0;
  file.header =
      (struct hitrace__file_header){.version = HITRACE__FORMAT_VERSION,
                                    .header_size = HITRACE__FILE_HEADER_SIZE,
                                    .chunk_size = CHUNK_SIZE,
                                    .chunk_count = CHUNKS,
                                    .mode = HITRACE__FILE_RING,
                                    .flags = HITRACE__KEEPS_ENDS};
  memcpy(file.header.magic, HITRACE__FILE_MAGIC, sizeof file.header.magic);
  turn_ring(&input);
  while (input.size != 0)
    damage(&input, &file.places[take_choice(&input, CHUNKS)]);

  set_file(&file, sizeof file);
  struct hitrace__reader *reader =
      open_files((struct hitrace__read_options){0});
  long open_slices = 0;
  for (const struct hitrace__event *event;
       (event = hitrace__reader_next(reader)) != NULL;) {
    if (event->slice != NULL)
      open_slices += hitrace__closes_slice(event) ? -1 : 1;
  }
  CHECK(open_slices == 0);
  close_files(reader);
}

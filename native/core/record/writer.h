/* A thread's place in the recording, and the quick way to append to it. */
#ifndef HITRACE_CORE_WRITER_H
#define HITRACE_CORE_WRITER_H

#include <string.h>

#include "common/format.h"
#include "core/base/thread.h"
#include "core/os/clock.h"

enum { HITRACE__NAME_CACHE_BITS = 7 };
#define HITRACE__ONE_EVENT (UINT64_C(1) << 32)

/* Only the thread that holds a writer touches it, except as idle.h says. */
struct hitrace__writer {
  /* The gate's token when the writer joined its recording. */
  uint32_t gate;
  uint32_t min_level;
  char *chunk;
  /* The chunk header's field, ahead of it by what is not yet published. */
  uint64_t published;
  /* The chunk's size, or 0 without one. */
  _Atomic uint32_t capacity;
  /* From the check for room until the event is published. */
  _Atomic bool is_busy;
  uint64_t base_ns;
  /* Differs for every chunk that this process takes. */
  uint64_t serial;
  struct hitrace__clock clock;
  /* What the chunk's latest CONTEXT record says. */
  hitrace_context context;
  /* Where this chunk has a name, or 0. A hit is only a guess. */
  uint16_t name_by_address[1 << HITRACE__NAME_CACHE_BITS];
  uint16_t name_by_content[1 << HITRACE__NAME_CACHE_BITS];
  /* For each place in the source that this chunk has a BEGIN of, by number. */
  struct hitrace__known_site {
    uint32_t number;
    uint32_t name_and_detail;
  } sites[128];

  /* Where the chunk has this thread's name, and when to compare them again. */
  uint16_t thread_name;
  uint8_t early_name_checks;
  uint64_t name_checked_ns;
  uint8_t dropped; /* a hitrace__drop, since its latest chunk began */

  /* These are the recorder's. */
  struct hitrace__recording *recording;
  struct hitrace__writer *next, *previous, *next_idle;
  struct hitrace__chunk_header *held;
  uint32_t id;
  uint32_t chunks_taken;
  uint32_t idle_looks;
  uint64_t seen_published;
  uint64_t revoked_ns;
};

static inline unsigned hitrace__name_slot(uint64_t bits) {
  return (unsigned)(bits * UINT64_C(0x9e3779b97f4a7c15) >>
                    (64 - HITRACE__NAME_CACHE_BITS));
}

/* Where the writer's chunk has `name`, or 0. Names are mostly literals, so
 * their address finds them. The text is still compared, because a buffer keeps
 * its address when it is filled anew. */
static inline uint16_t hitrace__known_name(const struct hitrace__writer *writer,
                                           const char *name) {
  const uint16_t offset =
      writer->name_by_address[hitrace__name_slot((uintptr_t)name)];
  if (offset == 0 || name == NULL || writer->capacity == 0) return 0;
  const char *known =
      writer->chunk + offset + sizeof(struct hitrace__record_head);
  return strcmp(known, name) == 0 ? offset : 0;
}

static inline char *hitrace__writer_end(const struct hitrace__writer *writer) {
  return writer->chunk + (uint32_t)writer->published;
}

/* Every append starts here, which keeps the chunk from being taken away until
 * hitrace__writer_publish(). */
static inline bool hitrace__writer_fits(struct hitrace__writer *writer,
                                        size_t size) {
  atomic_store_explicit(&writer->is_busy, true, memory_order_relaxed);
  atomic_signal_fence(memory_order_seq_cst);
  return (uint32_t)writer->published + size <=
         atomic_load_explicit(&writer->capacity, memory_order_relaxed);
}

/* Appends a record that has no padding, without publishing it. */
static inline void hitrace__writer_put(struct hitrace__writer *writer,
                                       const void *record, size_t size) {
  memcpy(hitrace__writer_end(writer), record, size);
  writer->published += size;
}

static inline void hitrace__writer_publish(struct hitrace__writer *writer) {
  struct hitrace__chunk_header *header = (void *)writer->chunk;
  /* A reader that sees this count sees every byte that it covers. */
  atomic_store_explicit(&header->published, writer->published,
                        memory_order_release);
  atomic_store_explicit(&writer->is_busy, false, memory_order_release);
}

static inline size_t hitrace__size_without_fields(unsigned type,
                                                  uint64_t value) {
  const size_t size = hitrace__event_size(type);
  return size > HITRACE__SHORT_EVENT_SIZE && value <= UINT32_MAX
             ? HITRACE__SHORT_EVENT_SIZE
             : size;
}

/* Stores an event's fixed part. Whole words, because a struct filled in by
 * field and then copied stalls on its own narrow stores. */
static inline void hitrace__put_event(char *at, unsigned type, unsigned flags,
                                      size_t size, uint64_t offset_ns,
                                      uint32_t name_and_detail,
                                      uint64_t value) {
  const uint64_t head = type | flags << 8 | size << 16 | offset_ns << 32;
  memcpy(at, &head, sizeof head);
  if (type == HITRACE__EVENT_END) return;
  memcpy(at + offsetof(struct hitrace__event_record, name), &name_and_detail,
         sizeof name_and_detail);
  if (type == HITRACE__EVENT_BEGIN) return;
  memcpy(at + offsetof(struct hitrace__event_record, value), &value,
         sizeof value);
}

/* Appends an event with no fields, whose name this chunk has already. Fails if
 * anything more is needed; hitrace__record() then does it. */
__attribute__((always_inline)) static inline bool hitrace__append_quickly(
    const struct hitrace__thread *self, struct hitrace__writer *writer,
    unsigned type, unsigned flags, uint32_t name_and_detail, uint64_t value) {
  const size_t size = hitrace__size_without_fields(type, value);
  uint64_t ns = 0;
  if (!hitrace__is_context_recorded(self) ||
      !hitrace__writer_fits(writer, sizeof(struct hitrace__event_record)) ||
      !hitrace__clock_estimate(&writer->clock, &ns) ||
      ns - writer->base_ns > UINT32_MAX) {
    return false;
  }
  char *const at = hitrace__writer_end(writer);
  writer->published += HITRACE__ONE_EVENT + size;
  hitrace__put_event(at, type, flags, size, ns - writer->base_ns,
                     name_and_detail, value);
  hitrace__writer_publish(writer);
  return true;
}

#endif

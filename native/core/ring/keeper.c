#include "core/ring/keeper.h"

#include "common/lost_ends.h"
#include "core/ring/kept_copy.h"

/* What a kept event is, and what its `key` and `detail` then are. */
enum role {
  SYNC_BEGIN,  /* its writer; its thread */
  ASYNC_BEGIN, /* the pairing key; nothing */
  ASYNC_END,   /* the pairing key; its bit in the header's `lost_ends` */
  ANNOTATION,  /* the pairing key; what it sets, or 0 if it only adds */
};

/* For one slice, of those that set something and of the others. */
enum { MAX_ANNOTATIONS = 256 };

/* One chunk on its way out. */
struct handing {
  struct hitrace__keeper *keeper;
  struct hitrace__chunk_view view;
  uint32_t writer, tag;
};

static struct hitrace__kept **bucket_of(const struct hitrace__keeper *keeper,
                                        unsigned role, uint64_t key) {
  return &keeper->buckets[hitrace__mix(key * 4 + role) &
                          (keeper->bucket_count - 1)];
}

static struct hitrace__kept *first_from(struct hitrace__kept *kept,
                                        unsigned role, uint64_t key) {
  while (kept != NULL && (kept->key != key || kept->role != role))
    kept = kept->older;
  return kept;
}

static struct hitrace__kept *newest(const struct hitrace__keeper *keeper,
                                    unsigned role, uint64_t key) {
  return first_from(*bucket_of(keeper, role, key), role, key);
}

static struct hitrace__kept *older(const struct hitrace__kept *kept) {
  return first_from(kept->older, kept->role, kept->key);
}

static void end(struct hitrace__keeper *keeper, struct hitrace__kept *kept,
                uint32_t tag) {
  hitrace__end_kept(kept, tag);
  if (kept->older != NULL) kept->older->newer = kept->newer;
  *(kept->newer != NULL ? &kept->newer->older
                        : bucket_of(keeper, kept->role, kept->key)) =
      kept->older;
}

/* Ends `kept` and the older ones of its key. The oldest goes first, because a
 * sync end would close the outer slice if only the inner one were gone. */
static void end_from(struct hitrace__keeper *keeper, struct hitrace__kept *kept,
                     uint32_t tag) {
  if (kept == NULL) return;
  struct hitrace__kept *at = kept;
  while (at->older != NULL) at = at->older;
  for (; at != kept; at = at->newer) {
    if (at->key == kept->key && at->role == kept->role) end(keeper, at, tag);
  }
  end(keeper, kept, tag);
}

static bool add(const struct handing *handing,
                const struct hitrace__kept_copy *copy, unsigned role,
                uint64_t key, uint64_t detail) {
  struct hitrace__kept *kept =
      hitrace__shelve(&handing->keeper->shelves, &copy->origin, copy->offset,
                      copy->time_ns, copy->parts, HITRACE__KEPT_PARTS);
  if (kept == NULL) return false;
  struct hitrace__kept **bucket = bucket_of(handing->keeper, role, key);
  kept->role = (uint8_t)role;
  kept->key = key;
  kept->detail = detail;
  kept->older = *bucket;
  if (*bucket != NULL) (*bucket)->newer = kept;
  *bucket = kept;
  return true;
}

static void end_all(const struct handing *handing, unsigned role,
                    uint64_t key) {
  end_from(handing->keeper, newest(handing->keeper, role, key), handing->tag);
}

static void lose_end(const struct hitrace__keeper *keeper, uint64_t bit,
                     uint64_t time_ns) {
  hitrace__note_loss(keeper->shelves.header, time_ns);
  hitrace__note_lost_end(keeper->shelves.header, (unsigned)bit);
}

/* Returns whether the slice is still open. */
static bool begin_async(const struct handing *handing,
                        const struct hitrace__kept_copy *copy, uint64_t key) {
  struct hitrace__kept *its_end = NULL;
  for (struct hitrace__kept *kept = newest(handing->keeper, ASYNC_END, key);
       kept != NULL && (copy->is_unique || kept->time_ns >= copy->time_ns);
       kept = older(kept)) {
    its_end = kept;
  }
  if (its_end == NULL) return add(handing, copy, ASYNC_BEGIN, key, 0);
  end(handing->keeper, its_end, handing->tag);
  end_all(handing, ANNOTATION, key);
  return false;
}

static void end_async(const struct handing *handing,
                      const struct hitrace__kept_copy *copy, uint64_t key) {
  struct hitrace__kept *begin = newest(handing->keeper, ASYNC_BEGIN, key);
  while (begin != NULL && !copy->is_unique && begin->time_ns > copy->time_ns)
    begin = older(begin);
  if (begin != NULL) {
    end(handing->keeper, begin, handing->tag);
    end_all(handing, ANNOTATION, key);
    return;
  }
  const unsigned bit = hitrace__end_bit(true, copy->value);
  if (!add(handing, copy, ASYNC_END, key, bit))
    lose_end(handing->keeper, bit, copy->time_ns);
}

/* The last value wins, so one that sets the same things replaces another. */
static void annotate(const struct handing *handing,
                     const struct hitrace__kept_copy *copy, uint64_t key) {
  const uint64_t subject = hitrace__subject_of(copy);
  int count = 0;
  struct hitrace__kept *kept = newest(handing->keeper, ANNOTATION, key);
  for (; kept != NULL && (subject == 0 || kept->detail != subject);
       kept = older(kept)) {
    count += (kept->detail == 0) == (subject == 0);
  }
  if (kept != NULL ? kept->time_ns > copy->time_ns : count >= MAX_ANNOTATIONS)
    return;
  if (kept != NULL) end(handing->keeper, kept, handing->tag);
  add(handing, copy, ANNOTATION, key, subject);
}

static void take_async(const struct handing *handing,
                       const struct hitrace__loose_end *item, unsigned type) {
  const uint64_t key = hitrace__pairing_key(handing->view, item->offset);
  struct hitrace__kept_copy copy;
  hitrace__copy_event(&copy, handing->view, item->offset, item->set_up);
  if (type == HITRACE__EVENT_ASYNC_END) {
    end_async(handing, &copy, key);
  } else if (type != HITRACE__EVENT_ASYNC_BEGIN) {
    annotate(handing, &copy, key);
  } else if (begin_async(handing, &copy, key) && item->link != 0 &&
             copy.is_unique) {
    hitrace__copy_event(&copy, handing->view, item->link, item->set_up);
    annotate(handing, &copy, key);
  }
}

static void take(const struct handing *handing,
                 const struct hitrace__loose_end *item) {
  const unsigned type = (uint8_t)handing->view.bytes[item->offset];
  if (type == HITRACE__EVENT_END) {
    struct hitrace__kept *top =
        newest(handing->keeper, SYNC_BEGIN, handing->writer);
    if (top != NULL) end(handing->keeper, top, handing->tag);
  } else if (type == HITRACE__EVENT_BEGIN) {
    struct hitrace__kept_copy copy;
    hitrace__copy_event(&copy, handing->view, item->offset, item->set_up);
    if (!add(handing, &copy, SYNC_BEGIN, handing->writer, copy.origin.tid)) {
      end_all(handing, SYNC_BEGIN, handing->writer);
    }
  } else if (type == HITRACE__RECORD_THREAD) {
    end_all(handing, SYNC_BEGIN, handing->writer);
  } else {
    take_async(handing, item, type);
  }
}

static void evict(struct hitrace__keeper *keeper,
                  const struct hitrace__shelf *shelf) {
  for (struct hitrace__kept *kept = shelf->first; kept != NULL;
       kept = kept->next_on_shelf) {
    if (kept->ended_in != HITRACE__STILL_OPEN) continue;
    if (kept->role == ASYNC_END) lose_end(keeper, kept->detail, kept->time_ns);
    if (kept->role == SYNC_BEGIN) {
      end_from(keeper, kept, HITRACE__DISCARDED);
    } else {
      end(keeper, kept, HITRACE__DISCARDED);
    }
  }
}

static void make_room(struct hitrace__keeper *keeper,
                      struct hitrace__chunk_view view,
                      struct hitrace__loose_ends ends) {
  size_t size = sizeof(struct hitrace__origin_record);
  for (uint32_t at = 0; at < ends.count; at++) {
    size += hitrace__kept_size(view, ends.items[at].offset) +
            hitrace__kept_size(view, ends.items[at].link);
  }
  for (const struct hitrace__shelf *oldest;
       (oldest = hitrace__shelves_make_room(&keeper->shelves, size)) != NULL;) {
    evict(keeper, oldest);
  }
}

void hitrace__keep_loose_ends(struct hitrace__keeper *keeper,
                              const struct hitrace__chunk_header *chunk,
                              struct hitrace__loose_ends ends,
                              uint64_t last_ns) {
  const struct handing handing = {
      keeper, hitrace__view_chunk(chunk, keeper->shelves.chunk_size),
      chunk->writer, hitrace__chunk_tag(chunk->sequence)};
  if (ends.count != 0) make_room(keeper, handing.view, ends);
  const struct hitrace__kept *top = newest(keeper, SYNC_BEGIN, handing.writer);
  if (top != NULL && (top->detail != chunk->tid || ends.has_failed ||
                      chunk->follows_drop == HITRACE__DROPPED_SYNC)) {
    end_all(&handing, SYNC_BEGIN, handing.writer);
  }
  for (unsigned bit = 0; ends.has_failed && bit < HITRACE__LOST_END_WORDS * 32;
       bit++) {
    lose_end(keeper, bit, last_ns);
  }
  for (uint32_t at = 0; at < ends.count; at++) take(&handing, &ends.items[at]);
}

void hitrace__discard_strays(struct hitrace__keeper *keeper,
                             uint64_t oldest_ns) {
  const uint32_t present_tag = hitrace__chunk_tag(*keeper->shelves.sequence);
  for (uint32_t at = 0; at < keeper->shelves.limit; at++) {
    for (struct hitrace__kept *kept = keeper->shelves.list[at].first;
         kept != NULL; kept = kept->next_on_shelf) {
      if (kept->ended_in != HITRACE__STILL_OPEN) {
        /* Long before its tag comes round again. */
        if (kept->ended_in != HITRACE__DISCARDED &&
            (present_tag - kept->ended_in) >> 30 & 1) {
          hitrace__end_kept(kept, HITRACE__DISCARDED);
        }
      } else if (kept->time_ns < oldest_ns &&
                 (kept->role == ASYNC_END ||
                  (kept->role == ANNOTATION &&
                   newest(keeper, ASYNC_BEGIN, kept->key) == NULL))) {
        end(keeper, kept, HITRACE__DISCARDED);
      }
    }
  }
  keeper->shelves.is_untidy = true;
}

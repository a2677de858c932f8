#include "core/ring/loose_ends.h"

#include <errno.h>
#include <stdlib.h>

#include "common/annotation.h"

enum {
  HEAD_SIZE = sizeof(struct hitrace__record_head),
  BEGIN_SIZE = offsetof(struct hitrace__event_record, value),
  END_SIZE = offsetof(struct hitrace__event_record, name),
  BUCKET_BITS = 8,
  FIRST_CAPACITY = 32,
};

/* Lists hold an item's index plus 1, newest first. A paired item's `offset`
 * becomes 0. */
struct search {
  struct hitrace__chunk_view view;
  struct hitrace__loose_ends found;
  uint32_t capacity;
  struct hitrace__set_up set_up;
  uint16_t link;
  uint16_t stack;
  uint16_t by_task[1 << BUCKET_BITS];
};

struct hitrace__chunk_view hitrace__view_chunk(
    const struct hitrace__chunk_header *chunk, uint32_t chunk_size) {
  const uint32_t size = (uint32_t)atomic_load(&chunk->published);
  return (struct hitrace__chunk_view){(const char *)chunk,
                                      size < chunk_size ? size : chunk_size};
}

static inline struct hitrace__record_head head_at(
    struct hitrace__chunk_view view, uint32_t offset) {
  struct hitrace__record_head head = {0};
  if (offset + HEAD_SIZE <= view.size)
    memcpy(&head, view.bytes + offset, sizeof head);
  if (head.size < HEAD_SIZE || offset + head.size > view.size) head.size = 0;
  return head;
}

uint32_t hitrace__view_record(struct hitrace__chunk_view view, uint32_t offset,
                              void *out, size_t size) {
  const uint32_t found = offset != 0 ? head_at(view, offset).size : 0;
  memset(out, 0, size);
  memcpy(out, view.bytes + offset, found < size ? found : size);
  return found;
}

static inline uint64_t task_at(struct hitrace__chunk_view view,
                               uint32_t offset) {
  const char *value = view.bytes + offset + BEGIN_SIZE;
  const uint32_t size = head_at(view, offset).size;
  uint32_t halves[2] = {0, 0};
  if (size >= HITRACE__SHORT_EVENT_SIZE) memcpy(&halves[0], value, 4);
  if (size > HITRACE__SHORT_EVENT_SIZE + 3) memcpy(&halves[1], value + 4, 4);
  return (uint64_t)halves[1] << 32 | halves[0];
}

/* What has to agree besides the task id. Its size is 0 unless it is a name. */
static inline uint32_t scope_at(struct hitrace__chunk_view view,
                                uint32_t offset) {
  const struct hitrace__record_head head = head_at(view, offset);
  uint16_t name = 0;
  if (head.flags & HITRACE__FLAG_TRACEPOINT) return 1;
  if (head.flags & HITRACE__FLAG_OWN_TASK) return 2;
  if (head.size >= BEGIN_SIZE)
    memcpy(&name, view.bytes + offset + END_SIZE, sizeof name);
  return name;
}

uint64_t hitrace__pairing_key(struct hitrace__chunk_view view,
                              uint32_t offset) {
  uint64_t scope = scope_at(view, offset);
  if (scope >= sizeof(struct hitrace__chunk_header)) {
    const uint32_t size = head_at(view, (uint32_t)scope).size;
    scope = hitrace__text_hash(hitrace__text_at(view.bytes + scope, size));
  }
  return hitrace__mix(hitrace__mix(scope) + task_at(view, offset));
}

static inline bool are_of_one_slice(struct hitrace__chunk_view view, uint32_t a,
                                    uint32_t b) {
  return task_at(view, a) == task_at(view, b) &&
         (scope_at(view, a) == scope_at(view, b) ||
          hitrace__pairing_key(view, a) == hitrace__pairing_key(view, b));
}

static bool grow(struct search *search) {
  const uint32_t capacity =
      search->capacity != 0 ? 2 * search->capacity : FIRST_CAPACITY;
  void *items =
      realloc(search->found.items, capacity * sizeof *search->found.items);
  search->found.has_failed |= items == NULL;
  if (items == NULL) return false;
  search->found.items = items;
  search->capacity = capacity;
  return true;
}

/* `list` is NULL for an item that nothing later in the chunk can pair with. */
static inline void add(struct search *search, uint32_t offset, uint16_t link,
                       uint16_t *list) {
  if (search->found.count == search->capacity && !grow(search)) return;
  search->found.items[search->found.count++] = (struct hitrace__loose_end){
      (uint16_t)offset, link, search->set_up, list != NULL ? *list : 0};
  if (list != NULL) *list = (uint16_t)search->found.count;
}

static inline void remove_first(struct search *search, uint16_t *list) {
  struct hitrace__loose_end *item = &search->found.items[*list - 1];
  item->offset = 0;
  search->found.count -= *list == search->found.count;
  *list = item->next;
}

static inline uint16_t *list_of_task(struct search *search, uint32_t offset) {
  const uint64_t bits =
      task_at(search->view, offset) * UINT64_C(0x9e3779b97f4a7c15);
  return &search->by_task[bits >> (64 - BUCKET_BITS)];
}

static void end_async(struct search *search, uint32_t offset) {
  uint16_t *list = list_of_task(search, offset);
  while (search->found.items != NULL && *list != 0) {
    struct hitrace__loose_end *item = &search->found.items[*list - 1];
    if (!are_of_one_slice(search->view, item->offset, offset)) {
      list = &item->next;
      continue;
    }
    const bool is_begin =
        search->view.bytes[item->offset] == HITRACE__EVENT_ASYNC_BEGIN;
    remove_first(search, list);
    if (is_begin) return;
  }
  add(search, offset, 0, NULL);
}

static bool is_link_to_parent(struct hitrace__chunk_view view,
                              uint32_t offset) {
  struct hitrace__event_record link;
  hitrace__view_record(view, offset, &link, sizeof link);
  return link.detail == HITRACE__LINK_PARENT ||
         link.detail == HITRACE__LINK_FOLLOWS;
}

static inline void take(struct search *search, uint32_t offset, unsigned type) {
  switch (type) {
    case HITRACE__RECORD_CONTEXT:
      search->set_up.context = (uint16_t)offset;
      search->set_up.span = search->link = 0;
      break;
    case HITRACE__RECORD_SPAN:
      search->set_up.span = (uint16_t)offset;
      search->link = 0;
      break;
    case HITRACE__RECORD_TIME:
      search->set_up.time = (uint16_t)offset;
      search->link = 0;
      break;
    case HITRACE__RECORD_THREAD:
      while (search->stack != 0) remove_first(search, &search->stack);
      if (search->set_up.thread == 0) add(search, offset, 0, NULL);
      search->set_up.thread = (uint16_t)offset;
      search->link = 0;
      break;
    case HITRACE__EVENT_BEGIN:
      add(search, offset, 0, &search->stack);
      break;
    case HITRACE__EVENT_END:
      if (search->stack != 0) {
        remove_first(search, &search->stack);
      } else {
        add(search, offset, 0, NULL);
      }
      break;
    case HITRACE__EVENT_ASYNC_BEGIN:
      add(search, offset, search->link, list_of_task(search, offset));
      search->link = 0;
      break;
    case HITRACE__EVENT_ASYNC_END:
      end_async(search, offset);
      break;
    case HITRACE__EVENT_LINK:
      if (is_link_to_parent(search->view, offset))
        search->link = (uint16_t)offset;
      break;
    default:
      if (hitrace__is_annotation_type(type))
        add(search, offset, 0, list_of_task(search, offset));
  }
}

static inline uint64_t word_at(const char *bytes) {
  uint64_t word = 0;
  memcpy(&word, bytes, sizeof word);
  return word;
}

/* Whether the record has that type and size, and none of the `flags`. */
static inline bool is_plain(const char *record, unsigned type, unsigned size,
                            unsigned flags) {
  return ((uint32_t)word_at(record) & (0xffff00ff | flags << 8)) ==
         (type | size << 16);
}

/* A marker's slice with nothing in it is the cheapest thing to write, so it
 * must be the cheapest to pass. Sizes that are known ahead let the CPU run on
 * without waiting for each. */
static inline uint32_t skip_empty_slices(struct hitrace__chunk_view view,
                                         uint32_t offset) {
  enum {
    SHORT = HITRACE__SHORT_EVENT_SIZE,
    UNNAMED = HITRACE__FLAG_OWN_TASK | HITRACE__FLAG_TRACEPOINT
  };
  while (offset + 2 * SHORT <= view.size) {
    const char *at = view.bytes + offset;
    if (is_plain(at, HITRACE__EVENT_BEGIN, BEGIN_SIZE, 0) &&
        is_plain(at + BEGIN_SIZE, HITRACE__EVENT_END, END_SIZE, 0)) {
      offset += BEGIN_SIZE + END_SIZE;
    } else if (is_plain(at, HITRACE__EVENT_ASYNC_BEGIN, SHORT, UNNAMED) &&
               is_plain(at + SHORT, HITRACE__EVENT_ASYNC_END, SHORT, UNNAMED) &&
               word_at(at + END_SIZE) == word_at(at + SHORT + END_SIZE)) {
      offset += 2 * SHORT;
    } else {
      break;
    }
  }
  return offset;
}

static struct hitrace__loose_ends unpaired(struct hitrace__loose_ends found) {
  uint32_t count = 0;
  for (uint32_t at = 0; at < found.count && !found.has_failed; at++) {
    if (found.items[at].offset != 0) found.items[count++] = found.items[at];
  }
  found.count = count;
  if (count == 0) {
    free(found.items);
    found.items = NULL;
    return found;
  }
  void *fewer = realloc(found.items, count * sizeof *found.items);
  if (fewer != NULL) found.items = fewer;
  return found;
}

struct hitrace__loose_ends hitrace__find_loose_ends(
    const struct hitrace__chunk_header *chunk, uint32_t chunk_size) {
  const int saved_errno = errno;
  const struct hitrace__chunk_view view =
      hitrace__view_chunk(chunk, chunk_size);
  struct search search = {.view = view};
  for (uint32_t offset = sizeof *chunk;;) {
    offset = skip_empty_slices(view, offset);
    const struct hitrace__record_head head = head_at(view, offset);
    if (head.size == 0) break;
    take(&search, offset, head.type);
    offset += (uint32_t)hitrace__padded(head.size);
  }
  const struct hitrace__loose_ends found = unpaired(search.found);
  errno = saved_errno;
  return found;
}

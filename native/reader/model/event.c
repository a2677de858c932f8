#include "reader/model/event.h"

#include <stdlib.h>

#include "common/annotation.h"
#include "common/log_fields.h"

_Static_assert(HITRACE__READ_STACK_PIECE ==
                   HITRACE__EVENT_STACK_PIECE - HITRACE__FIRST_EVENT,
               "decode.c");

bool hitrace__fields_are_whole(struct hitrace__text fields) {
  uint8_t tag = 0;
  struct hitrace__text key;
  struct hitrace__text value;
  while (fields.size != 0) {
    if (!hitrace__take_field(&fields, &tag, &key, &value)) return false;
  }
  return true;
}

static int64_t integer_in(struct hitrace__text value) {
  int64_t integer = 0;
  if (value.size == sizeof integer) memcpy(&integer, value.data, value.size);
  return integer;
}

/* The 64 bits at `index` in a text of hex digits, or 0 if it has no such. */
static uint64_t word_in(struct hitrace__text hex, size_t index) {
  char digits[HITRACE__WORD_DIGITS + 1] = {0};
  if (hex.size < (index + 1) * HITRACE__WORD_DIGITS) return 0;
  memcpy(digits, hex.data + index * HITRACE__WORD_DIGITS, HITRACE__WORD_DIGITS);
  return strtoull(digits, NULL, 16);
}

static void take_detail(struct hitrace__details *details, uint8_t tag,
                        struct hitrace__text value) {
  switch (tag) {
    case HITRACE__FIELD_CATEGORY:
      details->category = value;
      break;
    case HITRACE__FIELD_ARGS:
      details->args = value;
      break;
    case HITRACE__FIELD_TEXT:
      details->text = value;
      break;
    case HITRACE__FIELD_ERROR:
      details->error = value;
      break;
    case HITRACE__FIELD_ERROR_TYPE:
      details->error_type = value;
      break;
    case HITRACE__FIELD_CANCELLED:
      details->cancelled = value;
      break;
    case HITRACE__FIELD_RENAME:
      details->rename = value;
      break;
    case HITRACE__FIELD_OWN_NAME:
      details->own_name = value;
      break;
    case HITRACE__FIELD_SCOPE:
      details->scope = value;
      break;
    case HITRACE__FIELD_SCOPE_VERSION:
      details->scope_version = value;
      break;
    case HITRACE__FIELD_OK:
      details->is_ok = true;
      break;
    case HITRACE__FIELD_GIVEN_TIME:
      details->given_ns = integer_in(value);
      break;
    case HITRACE__FIELD_PARENT_TASK:
      details->parent_task = (uint64_t)integer_in(value);
      break;
    case HITRACE__FIELD_DROPPED:
      details->dropped = (uint32_t)integer_in(value);
      break;
    case HITRACE__FIELD_FOREIGN_ID:
      details->foreign_id = word_in(value, 0);
      break;
    case HITRACE__FIELD_LINKED:
      details->trace.high = word_in(value, 0);
      details->trace.low = word_in(value, 1);
      details->linked_id = word_in(value, 2);
      break;
    case HITRACE__FIELD_TRACE_ID:
      if (value.size != sizeof details->trace) break;
      memcpy(&details->trace, value.data, sizeof details->trace);
      break;
    default:
      break;
  }
}

struct hitrace__details hitrace__event_details(
    const struct hitrace__event *event) {
  struct hitrace__details details = {0};
  struct hitrace__text fields = event->fields;
  uint8_t tag = 0;
  struct hitrace__text key;
  struct hitrace__text value;
  /* A bit for each key's size and last byte: equal keys have the same. */
  uint64_t keys_seen = 0;
  while (hitrace__take_field(&fields, &tag, &key, &value)) {
    if (key.size == 0) {
      take_detail(&details, tag, value);
      continue;
    }
    const size_t last = (uint8_t)key.data[key.size - 1];
    const uint64_t bit = UINT64_C(1) << (key.size * 7 + last) % 64;
    details.keys_may_repeat |= (keys_seen & bit) != 0;
    keys_seen |= bit;
    details.attribute_count++;
  }
  return details;
}

bool hitrace__next_slice_event(struct hitrace__text *list,
                               struct hitrace__slice_event *event) {
  if (list->size < sizeof *event) return false;
  memcpy(event, list->data, sizeof *event);
  const size_t size = sizeof *event + event->name.size + event->attributes.size;
  if (list->size < size) return false;
  event->name.data = list->data + sizeof *event;
  event->attributes.data = event->name.data + event->name.size;
  *list = hitrace__text_at(list->data + size, list->size - size);
  return true;
}

const char *hitrace__outcome_name(enum hitrace__outcome outcome) {
  static const char *const names[] = {"open", "ended", "running", "unfinished",
                                      "lost"};
  return names[outcome];
}

void hitrace__put_trace_id(struct hitrace__output *out,
                           struct hitrace__trace_id id) {
  hitrace__put_hex(out, id.high, HITRACE__WORD_DIGITS);
  hitrace__put_hex(out, id.low, HITRACE__WORD_DIGITS);
}

struct hitrace__text hitrace__request_path(const struct hitrace__slice *slice) {
  return hitrace__slice_attribute(slice, "url.path").string;
}

const char *hitrace__kind_name(const struct hitrace__event *event) {
  static const char *const slices[] = {NULL, "server", "client", "producer",
                                       "consumer"};
  static const char *const links[] = {NULL, "submit", "run", "parent",
                                      "follows"};
  const unsigned kind = event->detail;
  if (event->type == HITRACE__READ_ASYNC_BEGIN) {
    return kind <= HITRACE__SLICE_CONSUMER ? slices[kind] : NULL;
  }
  const bool is_link = event->type == HITRACE__READ_LINK;
  return is_link && kind <= HITRACE__LINK_FOLLOWS ? links[kind] : NULL;
}

char hitrace__log_letter(const struct hitrace__event *log) {
  static const char letters[] = "???DIWEF?";
  const size_t last = sizeof letters - 2;
  const size_t level = hitrace__log_level(log);
  return letters[level < last ? level : last];
}

bool hitrace__is_chain_message(const struct hitrace__event *event) {
  enum { DOMAIN_MASK = 0xfffff };
  return event->type == HITRACE__READ_LOG && !hitrace__is_app_log(event) &&
         (event->value.bits & DOMAIN_MASK) ==
             (HITRACE__CHAIN_LOG_DOMAIN & DOMAIN_MASK);
}

struct hitrace__text hitrace__begun_name(const struct hitrace__event *event) {
  const struct hitrace__text none = {0};
  if (!hitrace__is_chain_message(event)) return none;
  const struct hitrace__text before = hitrace__text_of(HITRACE__BEGIN_WORDS);
  const size_t around = before.size + strlen(HITRACE__FLAGS_WORDS "00.");
  const struct hitrace__text line = hitrace__event_details(event).text;
  if (line.size < around || memcmp(line.data, before.data, before.size) != 0) {
    return none;
  }
  return (struct hitrace__text){line.data + before.size, line.size - around};
}

#include "reader/model/event.h"

#include "common/format.h"
#include "common/log_fields.h"

struct field {
  uint8_t tag;
  struct hitrace__text key, value;
};

static bool take_field(struct hitrace__text *fields, struct field *field) {
  struct hitrace__field_head head;
  if (fields->size < sizeof head) return false;
  memcpy(&head, fields->data, sizeof head);
  const size_t size = sizeof head + head.key_size + head.value_size;
  if (fields->size < size) return false;

  const char *key = fields->data + sizeof head;
  *field = (struct field){
      head.tag, {key, head.key_size}, {key + head.key_size, head.value_size}};
  fields->data += size;
  fields->size -= size;
  return true;
}

bool hitrace__fields_are_whole(struct hitrace__text fields) {
  struct field field;
  while (fields.size != 0) {
    if (!take_field(&fields, &field)) return false;
  }
  return true;
}

struct hitrace__details hitrace__event_details(
    const struct hitrace__event *event) {
  struct hitrace__details details = {0};
  struct hitrace__text fields = event->fields;
  struct field field;
  while (take_field(&fields, &field)) {
    switch (field.tag) {
      case HITRACE__FIELD_CATEGORY:
        details.category = field.value;
        break;
      case HITRACE__FIELD_ARGS:
        details.args = field.value;
        break;
      case HITRACE__FIELD_TEXT:
        details.text = field.value;
        break;
      case HITRACE__FIELD_ERROR:
        details.error = field.value;
        break;
      case HITRACE__FIELD_CANCELLED:
        details.cancelled = field.value;
        break;
      case HITRACE__FIELD_RENAME:
        details.rename = field.value;
        break;
      case HITRACE__FIELD_TRACE_ID:
        if (field.value.size != sizeof details.trace) break;
        memcpy(&details.trace, field.value.data, sizeof details.trace);
        break;
      default:
        break;
    }
  }
  return details;
}

bool hitrace__next_attribute(struct hitrace__text *fields,
                             struct hitrace__attribute *attribute) {
  struct field field;
  while (take_field(fields, &field)) {
    *attribute = (struct hitrace__attribute){.key = field.key};
    if (field.tag == HITRACE__FIELD_STRING) {
      attribute->string = field.value;
      return true;
    }
    if (field.tag == HITRACE__FIELD_INTEGER &&
        field.value.size == sizeof attribute->integer) {
      attribute->is_integer = true;
      memcpy(&attribute->integer, field.value.data, field.value.size);
      return true;
    }
  }
  return false;
}

const char *hitrace__outcome_name(enum hitrace__outcome outcome) {
  static const char *const names[] = {"open", "ended", "running", "unfinished",
                                      "lost"};
  return names[outcome];
}

struct hitrace__attribute hitrace__find_attribute(
    const struct hitrace__event *event, const char *key) {
  struct hitrace__text fields = event->fields;
  struct hitrace__attribute attribute;
  while (hitrace__next_attribute(&fields, &attribute)) {
    if (hitrace__text_equal(attribute.key, hitrace__text_of(key)))
      return attribute;
  }
  return (struct hitrace__attribute){0};
}

void hitrace__put_trace_id(struct hitrace__output *out,
                           struct hitrace__trace_id id) {
  hitrace__put_hex(out, id.high, HITRACE__WORD_DIGITS);
  hitrace__put_hex(out, id.low, HITRACE__WORD_DIGITS);
}

struct hitrace__text hitrace__request_path(const struct hitrace__slice *slice) {
  return hitrace__find_attribute(&slice->begin, "url.path").string;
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

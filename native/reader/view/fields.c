#include "reader/view/fields.h"

#include <stdlib.h>

enum kind { ATTRIBUTE, FACT, ERROR, STACK };
enum { DOMAIN_DIGITS = 4 };

struct pair {
  int32_t key, value;
  uint8_t kind;
};

struct field {
  int32_t pair;
};

void hitrace__fields_init(struct hitrace__fields *fields,
                          struct hitrace__sheet *sheet) {
  *fields = (struct hitrace__fields){.sheet = sheet};
  hitrace__map_init(&fields->numbers, sizeof(int32_t));
}

void hitrace__fields_free(struct hitrace__fields *fields) {
  free(fields->list.items);
  free(fields->pairs.items);
  hitrace__map_free(&fields->numbers);
}

/* Its value is what the sheet's `scratch` holds. */
static void add(struct hitrace__fields *fields, enum kind kind,
                struct hitrace__text key) {
  struct hitrace__sheet *sheet = fields->sheet;
  const int32_t value = hitrace__sheet_scratch(sheet);
  const struct pair pair = {hitrace__sheet_text(sheet, key), value, kind};
  const struct hitrace__key both = {(uint64_t)pair.key << 2 | kind,
                                    (uint64_t)value};
  struct pair *kept = hitrace__sheet_item(sheet, &fields->numbers, both,
                                          &fields->pairs, sizeof pair);
  struct field *field =
      hitrace__sheet_push(sheet, &fields->list, sizeof *field);
  if (kept == NULL || field == NULL) return;
  *kept = pair;
  field->pair = (int32_t)(kept - (struct pair *)fields->pairs.items);
}

static void add_text(struct hitrace__fields *fields, enum kind kind,
                     const char *label, struct hitrace__text value) {
  if (value.size == 0) return;
  hitrace__put_bytes(&fields->sheet->scratch, value.data, value.size);
  add(fields, kind, hitrace__text_of(label));
}

static void add_dropped(struct hitrace__fields *fields, const char *label,
                        uint32_t count) {
  if (count == 0) return;
  hitrace__put_uint(&fields->sheet->scratch, count);
  add(fields, FACT, hitrace__text_of(label));
}

void hitrace__fields_of_attributes(struct hitrace__fields *fields,
                                   struct hitrace__text attributes,
                                   uint32_t dropped) {
  struct hitrace__attribute attribute;
  while (hitrace__next_attribute(&attributes, &attribute)) {
    hitrace__put_attribute_value(&fields->sheet->scratch, &attribute);
    add(fields, ATTRIBUTE, attribute.key);
  }
  add_dropped(fields, "Attributes dropped", dropped);
}

void hitrace__fields_of_slice(struct hitrace__fields *fields,
                              const struct hitrace__slice *slice) {
  struct hitrace__output *scratch = &fields->sheet->scratch;
  const struct hitrace__event *begin = &slice->begin;
  const struct hitrace__details details = hitrace__event_details(begin);
  add_text(fields, ERROR, "Error", slice->error);
  add_text(fields, STACK, "Stack", slice->stack);
  add_text(fields, FACT, "Cancelled", slice->cancel_reason);
  add_text(fields, FACT, "Kind", hitrace__text_of(hitrace__kind_name(begin)));
  if (hitrace__has_task_id(slice)) {
    hitrace__put_int(scratch, begin->value.integer);
    add(fields, FACT, hitrace__text_of("Task id"));
  }
  add_text(fields, FACT, "Category", details.category);
  add_text(fields, FACT, "Arguments", details.args);
  if (slice->remote_parent && hitrace__is_foreign(&begin->id)) {
    hitrace__put_trace_id(scratch, begin->id.trace);
    add(fields, FACT, hitrace__text_of("Trace id"));
  }
  hitrace__fields_of_attributes(fields, slice->attributes,
                                slice->dropped.attributes);
  add_dropped(fields, "Events dropped", slice->dropped.events);
  add_dropped(fields, "Links dropped", slice->dropped.links);
}

void hitrace__fields_of_message(struct hitrace__fields *fields,
                                const struct hitrace__event *message) {
  const struct hitrace__details details = hitrace__event_details(message);
  if (message->type == HITRACE__READ_APP_EVENT) {
    add_text(fields, FACT, "Domain", details.category);
    add_text(fields, FACT, "Parameters", details.text);
    return;
  }
  add_text(fields, FACT, "Tag", message->name);
  hitrace__put(&fields->sheet->scratch, "0x");
  hitrace__put_hex(&fields->sheet->scratch, message->value.bits, DOMAIN_DIGITS);
  add(fields, FACT, hitrace__text_of("Domain"));
  hitrace__fields_of_attributes(fields, message->fields, 0);
}

void hitrace__put_fields(const struct hitrace__fields *fields) {
  static const struct hitrace__column of_list[] = {
      HITRACE__COLUMN("fields.pair", struct field, pair),
      {0},
  };
  static const struct hitrace__column of_pairs[] = {
      HITRACE__COLUMN("pairs.kind", struct pair, kind),
      HITRACE__COLUMN("pairs.key", struct pair, key),
      HITRACE__STEPS("pairs.value", struct pair, value),
      {0},
  };
  hitrace__put_columns(fields->sheet, &fields->list, of_list);
  hitrace__put_columns(fields->sheet, &fields->pairs, of_pairs);
}

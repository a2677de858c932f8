#include "reader/model/attribute.h"

#include "common/annotation.h"
#include "reader/base/escape.h"

/* A field that is no attribute gets the type NONE. */
static inline bool take_value(struct hitrace__text *fields,
                              struct hitrace__attribute *out) {
  uint8_t tag = 0;
  struct hitrace__text key;
  struct hitrace__text value;
  if (!hitrace__take_field(fields, &tag, &key, &value)) return false;
  *out = (struct hitrace__attribute){.key = key};
  if (tag == HITRACE__FIELD_STRING) {
    out->type = HITRACE__VALUE_STRING;
    out->string = value;
  } else if (tag == HITRACE__FIELD_INTEGER && value.size == sizeof(int64_t)) {
    out->type = HITRACE__VALUE_INTEGER;
    memcpy(&out->integer, value.data, value.size);
  } else if (tag == HITRACE__FIELD_DOUBLE && value.size == sizeof(double)) {
    out->type = HITRACE__VALUE_DOUBLE;
    memcpy(&out->real, value.data, value.size);
  } else if (tag == HITRACE__FIELD_BOOL && value.size == 1) {
    out->type = HITRACE__VALUE_BOOL;
    out->boolean = value.data[0] != 0;
  } else if (tag == HITRACE__FIELD_ARRAY) {
    out->type = HITRACE__VALUE_ARRAY;
    out->elements = value;
  }
  return true;
}

bool hitrace__next_attribute(struct hitrace__text *fields,
                             struct hitrace__attribute *attribute) {
  while (take_value(fields, attribute)) {
    if (attribute->type != HITRACE__VALUE_NONE) return true;
  }
  return false;
}

bool hitrace__next_element(struct hitrace__text *elements,
                           struct hitrace__attribute *element) {
  if (!take_value(elements, element)) return false;
  if (element->type == HITRACE__VALUE_ARRAY) {
    *element = (struct hitrace__attribute){0};
  }
  return true;
}

struct hitrace__attribute hitrace__attribute_in(struct hitrace__text fields,
                                                struct hitrace__text key) {
  uint8_t tag = 0;
  struct hitrace__text found;
  struct hitrace__text value;
  struct hitrace__attribute attribute;
  for (struct hitrace__text from = fields;
       hitrace__take_field(&fields, &tag, &found, &value); from = fields) {
    if (hitrace__text_equal(found, key) && take_value(&from, &attribute) &&
        attribute.type != HITRACE__VALUE_NONE) {
      return attribute;
    }
  }
  return (struct hitrace__attribute){0};
}

static void put_field(struct hitrace__output *out, uint8_t tag,
                      struct hitrace__text key, const void *value,
                      size_t size) {
  const struct hitrace__field_head head = {
      .tag = tag,
      .key_size = (uint8_t)hitrace__cut(key, UINT8_MAX).size,
      .value_size = (uint16_t)(size < UINT16_MAX ? size : UINT16_MAX),
  };
  hitrace__put_bytes(out, &head, sizeof head);
  hitrace__put_bytes(out, key.data, head.key_size);
  hitrace__put_bytes(out, value, head.value_size);
}

void hitrace__put_attribute(struct hitrace__output *out,
                            const struct hitrace__attribute *attribute) {
  const struct hitrace__text key = attribute->key;
  switch (attribute->type) {
    case HITRACE__VALUE_NONE:
      break;
    case HITRACE__VALUE_STRING:
      put_field(out, HITRACE__FIELD_STRING, key, attribute->string.data,
                attribute->string.size);
      break;
    case HITRACE__VALUE_INTEGER:
      put_field(out, HITRACE__FIELD_INTEGER, key, &attribute->integer,
                sizeof attribute->integer);
      break;
    case HITRACE__VALUE_DOUBLE:
      put_field(out, HITRACE__FIELD_DOUBLE, key, &attribute->real,
                sizeof attribute->real);
      break;
    case HITRACE__VALUE_BOOL:
      put_field(out, HITRACE__FIELD_BOOL, key, &attribute->boolean, 1);
      break;
    case HITRACE__VALUE_ARRAY:
      put_field(out, HITRACE__FIELD_ARRAY, key, attribute->elements.data,
                attribute->elements.size);
      break;
  }
}

void hitrace__put_string_attribute(struct hitrace__output *out, const char *key,
                                   struct hitrace__text value) {
  if (value.size == 0) return;
  put_field(out, HITRACE__FIELD_STRING, hitrace__text_of(key), value.data,
            value.size);
}

void hitrace__put_integer_attribute(struct hitrace__output *out,
                                    const char *key, int64_t value) {
  put_field(out, HITRACE__FIELD_INTEGER, hitrace__text_of(key), &value,
            sizeof value);
}

static void put_scalar(struct hitrace__output *out,
                       const struct hitrace__attribute *value) {
  switch (value->type) {
    case HITRACE__VALUE_STRING:
      hitrace__put_json(out, value->string);
      break;
    case HITRACE__VALUE_INTEGER:
      hitrace__put_int(out, value->integer);
      break;
    case HITRACE__VALUE_DOUBLE:
      hitrace__put_double(out, value->real);
      break;
    case HITRACE__VALUE_BOOL:
      hitrace__put(out, value->boolean ? "true" : "false");
      break;
    default:
      hitrace__put(out, "null");
  }
}

void hitrace__put_attribute_value(struct hitrace__output *out,
                                  const struct hitrace__attribute *attribute) {
  if (attribute->type == HITRACE__VALUE_STRING) {
    hitrace__put_bytes(out, attribute->string.data, attribute->string.size);
    return;
  }
  if (attribute->type != HITRACE__VALUE_ARRAY) {
    put_scalar(out, attribute);
    return;
  }
  struct hitrace__text rest = attribute->elements;
  struct hitrace__attribute element;
  hitrace__put_char(out, '[');
  for (bool first = true; hitrace__next_element(&rest, &element);
       first = false) {
    if (!first) hitrace__put_char(out, ',');
    put_scalar(out, &element);
  }
  hitrace__put_char(out, ']');
}

/* Attributes, as the fields of common/format.h hold them. */
#ifndef HITRACE_READER_ATTRIBUTE_H
#define HITRACE_READER_ATTRIBUTE_H

#include "common/text.h"
#include "reader/base/output.h"

enum hitrace__value_type {
  HITRACE__VALUE_NONE, /* a missing attribute, or a null in an array */
  HITRACE__VALUE_STRING,
  HITRACE__VALUE_INTEGER,
  HITRACE__VALUE_DOUBLE,
  HITRACE__VALUE_BOOL,
  HITRACE__VALUE_ARRAY,
};

/* The members that `type` does not use are zero. */
struct hitrace__attribute {
  struct hitrace__text key;
  enum hitrace__value_type type;
  bool boolean;
  struct hitrace__text string;
  int64_t integer;
  double real;
  struct hitrace__text elements; /* for hitrace__next_element */
};

/* Takes the next attribute off `*fields`, and passes over other fields. */
bool hitrace__next_attribute(struct hitrace__text *fields,
                             struct hitrace__attribute *attribute);

/* The same for an array's `elements`, which have no key and are no arrays. */
bool hitrace__next_element(struct hitrace__text *elements,
                           struct hitrace__attribute *element);

/* The attribute with that key, or one that is all zero. */
struct hitrace__attribute hitrace__attribute_in(struct hitrace__text fields,
                                                struct hitrace__text key);

/* Writes it as a field, for hitrace__next_attribute to read. */
void hitrace__put_attribute(struct hitrace__output *out,
                            const struct hitrace__attribute *attribute);
/* Short for that. The first leaves out an empty string. */
void hitrace__put_string_attribute(struct hitrace__output *out, const char *key,
                                   struct hitrace__text value);
void hitrace__put_integer_attribute(struct hitrace__output *out,
                                    const char *key, int64_t value);

/* Writes the value as people would type it: a string as it is, with no quotes
 * or escapes, and anything else as JSON. */
void hitrace__put_attribute_value(struct hitrace__output *out,
                                  const struct hitrace__attribute *attribute);

#endif

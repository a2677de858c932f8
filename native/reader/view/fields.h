/* What the page lists beside a row: its attributes, and facts of our own. Each
 * distinct pair of a key and a value is on the page once. */
#ifndef HITRACE_READER_VIEW_FIELDS_H
#define HITRACE_READER_VIEW_FIELDS_H

#include "reader/view/columns.h"

struct hitrace__fields {
  struct hitrace__sheet *sheet;
  struct hitrace__array list; /* of int32_t: each row's pairs, row after row */
  struct hitrace__array pairs;
  struct hitrace__map numbers;
};

void hitrace__fields_init(struct hitrace__fields *fields,
                          struct hitrace__sheet *sheet);
void hitrace__fields_free(struct hitrace__fields *fields);

/* Each adds to `list`. */
void hitrace__fields_of_slice(struct hitrace__fields *fields,
                              const struct hitrace__slice *slice);
void hitrace__fields_of_message(struct hitrace__fields *fields,
                                const struct hitrace__event *message);
void hitrace__fields_of_attributes(struct hitrace__fields *fields,
                                   struct hitrace__text attributes,
                                   uint32_t dropped);

void hitrace__put_fields(const struct hitrace__fields *fields);

#endif

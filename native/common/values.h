/* Reads each kind of value as people type it, or as an env file or a unit file
 * leaves it where no shell has tidied it. Variables and the command's options
 * both come through here. Letter case never matters, except in a path. */
#ifndef HITRACE_COMMON_VALUES_H
#define HITRACE_COMMON_VALUES_H

#include <stdbool.h>
#include <stdint.h>

#include "common/text.h"

/* The part of `typed` that was meant: without the blanks, line ends and byte
 * order mark around it, its quotes, and a comment after it (" # ..."). Each
 * function below starts with this. */
struct hitrace__text hitrace__tidy(struct hitrace__text typed);

/* The index of the value among `choices`, a list like "full|ring", or -1. */
int hitrace__parse_choice(struct hitrace__text typed, const char *choices);

/* The rest return false, and leave `*out` alone, for any other kind of value
 * and for a number too large for it. */

/* on, true, yes, 1 or enabled; off, false, no, 0, disabled or none. */
bool hitrace__parse_switch(struct hitrace__text typed, bool *out);

/* Not negative. `_` may group its digits. */
bool hitrace__parse_integer(struct hitrace__text typed, uint64_t *out);

/* "64M", "1.5 GiB" or "512kb" in bytes, where K is 1,024. A number without a
 * unit counts in `bare_unit`s. If that is 0, only 0 goes without one. */
bool hitrace__parse_size(struct hitrace__text typed, uint64_t bare_unit,
                         uint64_t *out);

/* "500ms", "1.5 s" or "2min" in nanoseconds. `bare_unit` is as for a size. */
bool hitrace__parse_duration(struct hitrace__text typed, uint64_t bare_unit,
                             uint64_t *out);

/* Commas, semicolons or blanks part a list's items, which can each be quoted.
 *
 *   struct hitrace__text rest = hitrace__list_of(typed), item;
 *   while (hitrace__next_item(&rest, &item)) use(item);
 */
struct hitrace__text hitrace__list_of(struct hitrace__text typed);
bool hitrace__next_item(struct hitrace__text *rest, struct hitrace__text *item);

#endif

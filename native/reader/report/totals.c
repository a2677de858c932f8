#include "reader/report/totals.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "reader/report/kept.h"

void hitrace__totals_init(struct hitrace__totals *totals) {
  *totals = (struct hitrace__totals){0};
  hitrace__name_table_init(&totals->slice_names);
  hitrace__name_table_init(&totals->counter_names);
  hitrace__map_init(&totals->counter_places, sizeof(size_t));
}

void hitrace__totals_free(struct hitrace__totals *totals) {
  struct hitrace__slice_total *slices = totals->slices.items;
  for (size_t at = 0; at < totals->slices.count; at++) {
    hitrace__histogram_free(&slices[at].durations);
    free(slices[at].slowest);
  }
  free(slices);
  free(totals->counters.items);
  hitrace__name_table_free(&totals->slice_names);
  hitrace__name_table_free(&totals->counter_names);
  hitrace__map_free(&totals->counter_places);
}

/* Past the limit, a new name gets the number HITRACE__REPORT_NAMES. */
static uint32_t number_of(struct hitrace__name_table *names,
                          struct hitrace__text name) {
  if (names->texts.count < HITRACE__REPORT_NAMES) {
    return hitrace__name_table_add(names, name);
  }
  const uint32_t number = hitrace__name_table_find(names, name);
  return number != HITRACE__NO_NAME ? number : HITRACE__REPORT_NAMES;
}

static struct hitrace__slice_total *slice_total_of(
    struct hitrace__totals *totals, struct hitrace__text name) {
  const uint32_t number = number_of(&totals->slice_names, name);
  struct hitrace__slice_total *sum = totals->slices.items;
  if (number < totals->slices.count) return sum + number;
  if (number > totals->slices.count) return NULL;
  sum = hitrace__array_push(&totals->slices, sizeof *sum);
  if (sum == NULL) return NULL;
  sum->number = number;
  if (number != HITRACE__REPORT_NAMES) {
    sum->name = hitrace__name_table_text(&totals->slice_names, number);
  }
  return sum;
}

void hitrace__total_slice(struct hitrace__totals *totals,
                          const struct hitrace__event *end, uint64_t self_ns) {
  const struct hitrace__slice *slice = end->slice;
  struct hitrace__slice_total *sum = slice_total_of(totals, slice->name);
  totals->failed |= sum == NULL;
  if (sum == NULL) return;
  const uint64_t ns = hitrace__elapsed(slice->begin.time_ns, slice->end_ns);
  if (sum->slowest == NULL || ns > sum->durations.max) {
    free(sum->slowest);
    sum->slowest = hitrace__keep(end);
    totals->failed |= sum->slowest == NULL;
  }
  sum->total_ns += ns;
  sum->self_ns += self_ns;
  sum->failed += slice->failed;
  totals->failed |= !hitrace__histogram_add(&sum->durations, ns);
}

/* A long double holds every 64-bit integer exactly. */
static long double size_of(struct hitrace__counter_sample sample) {
  return sample.is_real ? (long double)sample.real
                        : (long double)sample.integer;
}

/* NULL for one past the limit. */
static struct hitrace__counter_total *counter_total_of(
    struct hitrace__totals *totals, const struct hitrace__event *event) {
  const struct hitrace__process *process = event->source->process;
  const uint32_t number = number_of(&totals->counter_names, event->name);
  struct hitrace__counter_total *sum = totals->counters.items;
  size_t *place =
      hitrace__map_get(&totals->counter_places, process->index, number);
  if (place != NULL && *place != 0) return sum + *place - 1;
  if (totals->counters.count >= HITRACE__REPORT_NAMES) return NULL;
  place =
      number < HITRACE__REPORT_NAMES
          ? hitrace__map_put(&totals->counter_places, process->index, number)
          : NULL;
  sum = place != NULL ? hitrace__array_push(&totals->counters, sizeof *sum) : 0;
  totals->failed |= sum == NULL;
  if (sum == NULL) return NULL;
  *place = totals->counters.count;
  sum->name = hitrace__name_table_text(&totals->counter_names, number);
  sum->process = process;
  return sum;
}

void hitrace__total_counter(struct hitrace__totals *totals,
                            const struct hitrace__event *event) {
  struct hitrace__counter_total *sum = counter_total_of(totals, event);
  if (sum == NULL) {
    totals->other_samples++;
    return;
  }
  const struct hitrace__counter_sample last = {event->real,
                                               {event->value.integer}};
  const bool first = sum->count++ == 0 || isnan(size_of(sum->min));
  if (first || size_of(last) < size_of(sum->min)) sum->min = last;
  if (first || size_of(last) > size_of(sum->max)) sum->max = last;
  sum->last = last;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_self_time(const void *left, const void *right) {
  const struct hitrace__slice_total *a = left;
  const struct hitrace__slice_total *b = right;
  return a->self_ns != b->self_ns ? COMPARE(b->self_ns, a->self_ns)
                                  : COMPARE(a->number, b->number);
}

static int by_name(const void *left, const void *right) {
  const struct hitrace__counter_total *a = left;
  const struct hitrace__counter_total *b = right;
  const size_t size = a->name.size < b->name.size ? a->name.size : b->name.size;
  int order = size != 0 ? strncasecmp(a->name.data, b->name.data, size) : 0;
  if (order == 0) order = COMPARE(a->name.size, b->name.size);
  if (order == 0 && size != 0) order = memcmp(a->name.data, b->name.data, size);
  if (order == 0) order = COMPARE(a->process->pid, b->process->pid);
  return order != 0 ? order : COMPARE(a->process->index, b->process->index);
}

void hitrace__totals_finish(struct hitrace__totals *totals) {
  if (totals->slices.count != 0) {
    qsort(totals->slices.items, totals->slices.count,
          sizeof(struct hitrace__slice_total), by_self_time);
  }
  if (totals->counters.count != 0) {
    qsort(totals->counters.items, totals->counters.count,
          sizeof(struct hitrace__counter_total), by_name);
  }
}

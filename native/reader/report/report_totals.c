#include "reader/report/report_totals.h"

#include <math.h>
#include <stdlib.h>

#include "reader/base/histogram.h"

struct slice_total {
  uint64_t total_ns, self_ns, failed;
  struct hitrace__histogram durations;
};

struct sample {
  bool is_real;
  union {
    int64_t integer;
    double real;
  };
};

struct counter_total {
  const struct hitrace__process *process;
  uint64_t count;
  struct sample min, max, last;
};

void hitrace__totals_init(struct hitrace__totals *totals) {
  *totals = (struct hitrace__totals){0};
  hitrace__name_table_init(&totals->slice_names);
  hitrace__name_table_init(&totals->counter_names);
  hitrace__map_init(&totals->counters, sizeof(struct counter_total));
}

void hitrace__totals_free(struct hitrace__totals *totals) {
  struct slice_total *slices = totals->slices.items;
  for (size_t i = 0; i < totals->slices.count; i++) {
    hitrace__histogram_free(&slices[i].durations);
  }
  free(slices);
  hitrace__name_table_free(&totals->slice_names);
  hitrace__name_table_free(&totals->counter_names);
  hitrace__map_free(&totals->counters);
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

struct hitrace__text hitrace__total_slice(struct hitrace__totals *totals,
                                          const struct hitrace__slice *slice,
                                          uint64_t self_ns) {
  const struct hitrace__text unnamed = {0};
  const uint32_t number = number_of(&totals->slice_names, slice->name);
  if (number == totals->slices.count) {
    (void)hitrace__array_push(&totals->slices, sizeof(struct slice_total));
  }
  if (number >= totals->slices.count) {
    totals->failed = true;
    return unnamed;
  }
  struct slice_total *sum = (struct slice_total *)totals->slices.items + number;
  const uint64_t ns = hitrace__elapsed(slice->begin.time_ns, slice->end_ns);
  sum->total_ns += ns;
  sum->self_ns += self_ns;
  sum->failed += slice->failed;
  totals->failed |= !hitrace__histogram_add(&sum->durations, ns);
  if (number == HITRACE__REPORT_NAMES) return unnamed;
  return hitrace__name_table_text(&totals->slice_names, number);
}

/* A long double holds every 64-bit integer exactly. */
static long double size_of(struct sample sample) {
  return sample.is_real ? (long double)sample.real
                        : (long double)sample.integer;
}

void hitrace__total_counter(struct hitrace__totals *totals,
                            const struct hitrace__event *event) {
  const struct hitrace__process *process = event->source->process;
  const uint32_t number = number_of(&totals->counter_names, event->name);
  struct counter_total *sum =
      hitrace__map_get(&totals->counters, process->index, number);
  if (sum == NULL && totals->counters.count >= HITRACE__REPORT_NAMES) {
    totals->other_samples++;
    return;
  }
  if (sum == NULL && number < HITRACE__REPORT_NAMES) {
    sum = hitrace__map_put(&totals->counters, process->index, number);
  }
  if (sum == NULL) {
    totals->failed = true;
    return;
  }
  const struct sample last = {event->real, {event->value.integer}};
  const bool first = sum->count++ == 0 || isnan(size_of(sum->min));
  if (first || size_of(last) < size_of(sum->min)) sum->min = last;
  if (first || size_of(last) > size_of(sum->max)) sum->max = last;
  sum->last = last;
  sum->process = process;
}

static void put_slices(struct hitrace__output *out,
                       const struct hitrace__totals *totals) {
  const struct slice_total *sum = totals->slices.items;
  for (uint32_t number = 0; number < totals->slices.count; number++, sum++) {
    hitrace__json_row(out);
    if (number == HITRACE__REPORT_NAMES) {
      hitrace__put(out, "\"name\":null");
    } else {
      hitrace__json_name(
          out, "name", hitrace__name_table_text(&totals->slice_names, number));
    }
    hitrace__json_count(out, "count", sum->durations.count);
    hitrace__json_count(out, "failed", sum->failed);
    hitrace__json_count(out, "totalNs", sum->total_ns);
    hitrace__json_count(out, "selfNs", sum->self_ns);
    hitrace__json_count(out, "p50Ns", hitrace__percentile(&sum->durations, 50));
    hitrace__json_count(out, "p99Ns", hitrace__percentile(&sum->durations, 99));
    hitrace__json_count(out, "maxNs", sum->durations.max);
    hitrace__put_char(out, '}');
  }
}

/* An integer that a double would round becomes a string. */
static void put_sample(struct hitrace__output *out, const char *key,
                       struct sample sample) {
  hitrace__json_key(out, key);
  if (sample.is_real) {
    hitrace__json_double(out, sample.real);
    return;
  }
  const char *quote = hitrace__is_safe_integer(sample.integer) ? "" : "\"";
  hitrace__put(out, quote);
  hitrace__put_int(out, sample.integer);
  hitrace__put(out, quote);
}

static void put_counters(struct hitrace__output *out,
                         const struct hitrace__totals *totals) {
  size_t cursor = 0;
  struct hitrace__key key;
  const struct counter_total *sum = NULL;
  while ((sum = hitrace__map_next(&totals->counters, &cursor, &key)) != NULL) {
    hitrace__json_row(out);
    hitrace__json_name(
        out, "name",
        hitrace__name_table_text(&totals->counter_names, (uint32_t)key.b));
    hitrace__json_process(out, sum->process);
    hitrace__json_count(out, "count", sum->count);
    put_sample(out, "min", sum->min);
    put_sample(out, "max", sum->max);
    put_sample(out, "last", sum->last);
    hitrace__put_char(out, '}');
  }
}

void hitrace__put_totals(struct hitrace__output *out,
                         const struct hitrace__totals *totals) {
  out->failed |= totals->failed;
  hitrace__json_count(out, "otherCounterSamples", totals->other_samples);
  hitrace__put(out, ",\"slices\":[");
  put_slices(out, totals);
  hitrace__put(out, "],\"counters\":[");
  put_counters(out, totals);
  hitrace__put_char(out, ']');
}

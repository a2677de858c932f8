#include "reader/view/columns.h"

#include "common/log_escape.h"
#include "reader/base/escape.h"

enum {
  ZERO = '?',
  BASE = 32,
  MINUS_ZERO = 1,
  /* A shorter run takes no more room as it is. */
  LEAST_REPEATS = 3,
  STRETCH = 2048,
  TEXT_BLOCK_BYTES = 4 << 20,
};

/* A browser's numbers are exact up to here. Only a damaged file has more. */
static const int64_t MAX_VALUE = (INT64_C(1) << 53) - 1;

bool hitrace__sheet_flush(struct hitrace__sheet *sheet,
                          const struct hitrace__reader *reader) {
  sheet->failed |= sheet->out.failed || sheet->scratch.failed;
  if (!sheet->failed && !sheet->is_cancelled) {
    sheet->is_cancelled =
        !sheet->job->step(sheet->job->context, reader, &sheet->out);
  }
  sheet->out.size = 0;
  return !sheet->failed && !sheet->is_cancelled;
}

int32_t hitrace__sheet_text(struct hitrace__sheet *sheet,
                            struct hitrace__text text) {
  if (text.size == 0) return 0;
  const uint32_t number = hitrace__name_table_add(&sheet->texts, text);
  sheet->failed |= number == HITRACE__NO_NAME;
  return (int32_t)(number + 1);
}

int32_t hitrace__sheet_scratch(struct hitrace__sheet *sheet) {
  const struct hitrace__text text = {sheet->scratch.data, sheet->scratch.size};
  sheet->scratch.size = 0;
  return hitrace__sheet_text(sheet, text);
}

int32_t hitrace__sheet_chain_id(struct hitrace__sheet *sheet, uint64_t chain) {
  const uint64_t mask = (UINT64_C(1) << 4 * HITRACE__CHAIN_DIGITS) - 1;
  hitrace__put_hex(&sheet->scratch, chain & mask, HITRACE__CHAIN_DIGITS);
  return hitrace__sheet_scratch(sheet);
}

void *hitrace__sheet_push(struct hitrace__sheet *sheet,
                          struct hitrace__array *array, size_t item_size) {
  void *item = hitrace__array_push(array, item_size);
  sheet->failed |= item == NULL;
  return item;
}

void *hitrace__sheet_item(struct hitrace__sheet *sheet,
                          struct hitrace__map *numbers, struct hitrace__key key,
                          struct hitrace__array *array, size_t item_size) {
  int32_t *number = hitrace__map_put(numbers, key.a, key.b); /* from 1 */
  sheet->failed |= number == NULL;
  if (number == NULL) return NULL;
  if (*number == 0) {
    if (hitrace__sheet_push(sheet, array, item_size) == NULL) return NULL;
    *number = (int32_t)array->count;
  }
  return (char *)array->items + (size_t)(*number - 1) * item_size;
}

static void put_digits(struct hitrace__output *out, uint64_t value) {
  for (; value >= BASE; value /= BASE) {
    hitrace__put_char(out, (char)(ZERO + BASE + value % BASE));
  }
  hitrace__put_char(out, (char)(ZERO + value));
}

static void put_run(struct hitrace__output *out, int64_t number, size_t count) {
  const uint64_t coded =
      number < 0 ? (uint64_t)-number * 2 + 1 : (uint64_t)number * 2;
  const bool is_long = count > LEAST_REPEATS;
  for (size_t left = is_long ? 1 : count; left > 0; left--) {
    put_digits(out, coded);
  }
  if (!is_long) return;
  put_digits(out, MINUS_ZERO);
  put_digits(out, count - 1);
}

static int64_t value_at(const struct hitrace__array *array,
                        const struct hitrace__column *column, size_t index) {
  const void *member =
      (const char *)array->items + index * column->item_size + column->offset;
  if (column->width == sizeof(uint8_t)) return *(const uint8_t *)member;
  if (column->width == sizeof(int32_t)) return *(const int32_t *)member;
  const int64_t value = *(const int64_t *)member;
  if (value > MAX_VALUE) return MAX_VALUE;
  return value < -MAX_VALUE ? -MAX_VALUE : value;
}

static void put_stretch(struct hitrace__output *out,
                        const struct hitrace__array *array,
                        const struct hitrace__column *column, size_t first) {
  int64_t base = 0;
  int64_t repeated = 0;
  size_t repeats = 0;
  for (size_t at = first; at < array->count && at < first + STRETCH; at++) {
    const int64_t value = value_at(array, column, at);
    if (value - base != repeated) {
      put_run(out, repeated, repeats);
      repeated = value - base;
      repeats = 0;
    }
    repeats++;
    if (column->in_steps) base = value;
  }
  put_run(out, repeated, repeats);
  hitrace__put_char(out, ' ');
}

static void put_column(struct hitrace__output *out,
                       const struct hitrace__array *array,
                       const struct hitrace__column *column) {
  hitrace__put(out, "<div hidden id=\"");
  hitrace__put(out, column->name);
  hitrace__put(out, "\" data-count=\"");
  hitrace__put_uint(out, array->count);
  hitrace__put(out, column->in_steps ? "\" data-steps>" : "\">");
  for (size_t first = 0; first < array->count; first += STRETCH) {
    put_stretch(out, array, column, first);
  }
  hitrace__put(out, "</div>\n");
}

void hitrace__put_columns(struct hitrace__sheet *sheet,
                          const struct hitrace__array *array,
                          const struct hitrace__column *columns) {
  for (; columns->name != NULL; columns++) {
    if (!hitrace__sheet_flush(sheet, sheet->job->reader)) return;
    put_column(&sheet->out, array, columns);
  }
}

void hitrace__put_texts(struct hitrace__sheet *sheet) {
  struct hitrace__output *out = &sheet->out;
  const size_t count = sheet->texts.texts.count;
  uint32_t number = 0;
  while (number < count && hitrace__sheet_flush(sheet, sheet->job->reader)) {
    hitrace__put(out, "<script type=\"application/json\" class=\"texts\">");
    for (char mark = '['; number < count && out->size < TEXT_BLOCK_BYTES;
         mark = ',') {
      hitrace__put_char(out, mark);
      hitrace__put_json(out, hitrace__name_table_text(&sheet->texts, number++));
    }
    hitrace__put(out, "]</script>\n");
  }
}

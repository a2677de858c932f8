/* Whatever the files hold, the page gets rows that it can draw. */
#include <math.h>

#include "reader/view/view.h"
#include "support/files.h"
#include "support/syntax.h"

/* As js/tools/view/page/rows.js reads it. */
struct row {
  double start, end;
  uint32_t name, fields, chain, thread, serial, parent, span;
  uint8_t type, state;
  uint16_t flags;
};
enum { ROW_ASYNC = 1, ROW_THINNED = 8 };

static struct input text_number(struct input texts, uint32_t number) {
  struct input text = {"", 0};
  for (; number != 0; number--) {
    CHECK(texts.size >= sizeof(uint32_t));
    const size_t size = take_number(&texts, sizeof(uint32_t));
    text = take_bytes(&texts, size);
    CHECK(text.size == size);
  }
  return text;
}

static void check_rows(struct input rows, struct input texts) {
  struct row row;
  CHECK(rows.size % sizeof row == 0);
  while (rows.size != 0) {
    memcpy(&row, take_bytes(&rows, sizeof row).bytes, sizeof row);
    CHECK(row.type <= ROW_THINNED && isfinite(row.start));
    CHECK(row.type > ROW_ASYNC || (isfinite(row.end) && row.end >= row.start));
    text_number(texts, row.name);
    CHECK(is_utf8(text_number(texts, row.chain)));
    CHECK(is_json_list(text_number(texts, row.fields)));
    CHECK(is_json_list(text_number(texts, row.thread)));
  }
}

static void run(struct hitrace__view *view, struct input filter_bytes,
                bool (*step)(struct hitrace__view *,
                             struct hitrace__reader *)) {
  struct hitrace__reader *reader =
      open_files((struct hitrace__read_options){0});
  const struct hitrace__filter filter = take_filter(&filter_bytes, reader);
  hitrace__reader_filter(reader, &filter);
  while (step(view, reader)) continue;
  CHECK(!view->failed);
  close_files(reader);
}

void fuzz(struct input input) {
  const size_t max_events = take_number(&input, 1) + 1;
  const size_t max_bytes = (take_number(&input, 1) + 1) * 64;
  const struct input filter_bytes = take_bytes(&input, 3);
  unpack_files(input);

  struct hitrace__view view;
  hitrace__view_init(&view, (struct hitrace__view_size){max_events, max_bytes});
  run(&view, filter_bytes, hitrace__view_survey_step);
  run(&view, filter_bytes, hitrace__view_write_step);
  CHECK(view.choice.kept.events <= max_events);
  check_rows(written_to(view.rows), written_to(view.texts));
  hitrace__view_free(&view);
}

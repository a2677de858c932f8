/* Whatever the files hold, the page's data stays inside its blocks. */
#include <stdlib.h>

#include "reader/view/page.h"
#include "reader/view/page_files.h"
#include "support/files.h"
#include "support/syntax.h"

static bool keep(void *context, const struct hitrace__reader *reader,
                 struct hitrace__output *out) {
  (void)reader;
  hitrace__put_bytes(context, out->data, out->size);
  return true;
}

/* Takes `words` off the front, if they are there. */
static bool skip(struct input *rest, const char *words) {
  const size_t size = strlen(words);
  if (rest->size < size || memcmp(rest->bytes, words, size) != 0) return false;
  take_bytes(rest, size);
  return true;
}

static struct input take_until(struct input *rest, char mark) {
  const char *found = memchr(rest->bytes, mark, rest->size);
  CHECK(found != NULL);
  return take_bytes(rest, (size_t)(found - (const char *)rest->bytes));
}

static void check_page(struct input rest) {
  CHECK(skip(&rest, hitrace__page_start));
  for (;;) {
    const bool is_script = skip(&rest, "<script type=\"application/json\"");
    if (!is_script && !skip(&rest, "<div hidden")) break;
    take_until(&rest, '>');
    skip(&rest, ">");
    const struct input content = take_until(&rest, '<');
    CHECK(is_script ? is_json(content)
                    : memchr(content.bytes, '&', content.size) == NULL);
    CHECK(skip(&rest, is_script ? "</script>\n" : "</div>\n"));
  }
  CHECK(skip(&rest, "<template id=\"end\"></template>\n") && rest.size == 0);
}

static struct hitrace__reader *open_filtered(struct input filter_bytes) {
  struct hitrace__reader *reader =
      open_files((struct hitrace__read_options){0});
  const struct hitrace__filter filter = take_filter(&filter_bytes, reader);
  hitrace__reader_filter(reader, &filter);
  return reader;
}

void fuzz(struct input input) {
  struct hitrace__output page = {0};
  struct hitrace__output omission = {0};
  struct hitrace__page_job job = {.step = keep, .context = &page};
  job.max_events = take_number(&input, 1) + 1;
  job.max_text_bytes = (take_number(&input, 1) + 1) * 64;
  const struct input filter_bytes = take_bytes(&input, 3);
  unpack_files(input);

  job.survey = open_filtered(filter_bytes);
  job.reader = open_filtered(filter_bytes);
  CHECK(hitrace__write_page(&job, &omission) == 0);
  check_page(written_to(page));
  close_files(job.survey);
  close_files(job.reader);
  free(page.data);
  free(omission.data);
}

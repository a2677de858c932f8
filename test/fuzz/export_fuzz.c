/* Whatever the files hold, each export parses. */
#include "reader/export/perfetto.h"
#include "support/files.h"
#include "support/syntax.h"

static const char perfetto_schema[] =
    " 1{ 1.6{ 1.6.1{"
    " 1.11{ 1.11.22s 1.11.23s 1.11.4{ 1.11.4.6s 1.11.4.10s"
    " 1.11.4.11{ 1.11.4.11.6s 1.11.4.11.10s"
    " 1.11.4.11.12{ 1.11.4.11.12.6s 1.11.4.12{ 1.11.4.12.11{"
    " 1.11.4.12.11.6s 1.11.4.12.11.10s"
    " 1.60{ 1.60.2s 1.60.3{ 1.60.3.6s 1.60.4{ 1.60.4.5s 1.60.8{";

static bool is_perfetto(struct input bytes) {
  return is_protobuf(bytes, perfetto_schema);
}

static bool is_lines(struct input text) { return count_lines(text) >= 0; }

static const struct {
  const struct hitrace__format *format;
  bool (*parses)(struct input output);
} exports[] = {
    {&hitrace__text_format, is_lines},
    {&hitrace__log_format, is_lines},
    {&hitrace__json_format, is_json},
    {&hitrace__event_format, is_json_list},
    {&hitrace__perfetto_format, is_perfetto},
};

void fuzz(struct input input) {
  const size_t choice = take_choice(&input, COUNT(exports));
  const struct hitrace__format *format = exports[choice].format;
  struct input filter_bytes = take_bytes(&input, 3);
  unpack_files(input);
  struct hitrace__reader *reader =
      open_files((struct hitrace__read_options){0});
  const struct hitrace__filter filter = take_filter(&filter_bytes, reader);
  hitrace__reader_filter(reader, &filter);

  struct hitrace__export job;
  CHECK(hitrace__export_start(&job, format, reader));
  const struct hitrace__event *event = NULL;
  long open_slices = 0;
  while ((event = hitrace__reader_next(reader)) != NULL) {
    const size_t before = job.out.size;
    format->event(job.state, event, &job.out);
    struct input added = written_to(job.out);
    take_bytes(&added, before);
    /* No text can forge a line. */
    if (exports[choice].parses == is_lines) {
      const bool has_comment =
          hitrace__closes_slice(event) && event->slice->was_annotated;
      CHECK(count_lines(added) <= 1 + has_comment);
    }
    if (event->slice != NULL) {
      open_slices += hitrace__closes_slice(event) ? -1 : 1;
    }
  }
  CHECK(open_slices == 0);
  if (format->finish != NULL) format->finish(job.state, &job.out);
  CHECK(exports[choice].parses(written_to(job.out)));
  hitrace__export_free(&job);
  close_files(reader);
}

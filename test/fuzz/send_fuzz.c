/* Whatever the files hold, `send` makes spans that a backend can take, before
 * and after a checkpoint. */
#include "reader/send/send.h"
#include "support/files.h"
#include "support/syntax.h"

enum { NS_PER_MS = 1000000, BATCH_SPANS = 4, BATCH_BYTES = 4096 };

static const char otlp_schema[] =
    " 1{ 1.1{ 1.1.1{ 1.1.1.1s 1.1.1.2{ 1.1.1.2.1s 1.2{ 1.2.1{ 1.2.1.1s 1.2.1.2s"
    " 1.2.2{ 1.2.2.1b 1.2.2.2b 1.2.2.3s 1.2.2.4b 1.2.2.5s"
    " 1.2.2.9{ 1.2.2.9.1s 1.2.2.9.2{ 1.2.2.9.2.1s"
    " 1.2.2.9.2.5{ 1.2.2.9.2.5.1{ 1.2.2.9.2.5.1.1s"
    " 1.2.2.11{ 1.2.2.11.2s"
    " 1.2.2.11.3{ 1.2.2.11.3.1s 1.2.2.11.3.2{ 1.2.2.11.3.2.1s"
    " 1.2.2.11.3.2.5{ 1.2.2.11.3.2.5.1{ 1.2.2.11.3.2.5.1.1s"
    " 1.2.2.13.4{ 1.2.2.13.4.1s 1.2.2.13.4.2{ 1.2.2.13.4.2.1s"
    " 1.2.2.13.4.2.5{ 1.2.2.13.4.2.5.1{ 1.2.2.13.4.2.5.1.1s"
    " 1.2.2.13{ 1.2.2.13.1b 1.2.2.13.2b 1.2.2.15{ 1.2.2.15.2s";

struct checkpoint {
  struct hitrace__output position, owed, kept;
};

static struct hitrace__text text_in(struct hitrace__output out) {
  return (struct hitrace__text){written_to(out).bytes, out.size};
}

static void describe(void *context, const struct hitrace__process *process,
                     struct hitrace__output *attributes) {
  (void)context;
  hitrace__put_attribute(attributes,
                         &(struct hitrace__attribute){
                             .key = hitrace__text_of("service.name"),
                             .type = HITRACE__VALUE_STRING,
                             .string = hitrace__text_of(process->service)});
}

static void send_batch(struct hitrace__span_list *queue,
                       const struct hitrace__encoding *encoding) {
  /* A backend refuses a whole request for one span that breaks these. */
  for (const struct hitrace__span *span = queue->first; span != NULL;
       span = span->next) {
    CHECK(span->id != 0);
    CHECK((span->trace.high | span->trace.low) != 0);
    CHECK(span->start_ns <= span->end_ns);
    CHECK(span->end_ns <= INT64_MAX);
  }
  const struct hitrace__batch_request request = {
      encoding, BATCH_SPANS, BATCH_BYTES, describe, NULL, 0.5};
  struct hitrace__output body = {0};
  CHECK(hitrace__encode_batch(&request, queue, &body) != 0);
  CHECK(encoding == &hitrace__otlp_protobuf
            ? is_protobuf(written_to(body), otlp_schema)
            : is_json(written_to(body)));
  free(body.data);
}

static void survey(struct hitrace__sender *sender) {
  struct hitrace__reader *reader =
      open_files((struct hitrace__read_options){.skip_parents = true});
  while (hitrace__sender_survey(sender, reader) == HITRACE__SEND_MORE) continue;
  close_files(reader);
}

/* Goes on from `*saved`, and leaves a new checkpoint there. */
static void send_some(struct hitrace__send_options options,
                      const struct hitrace__encoding *encoding, size_t batches,
                      struct checkpoint *saved) {
  options.owed = text_in(saved->owed);
  options.kept = text_in(saved->kept);
  struct hitrace__sender *sender = hitrace__sender_new(&options);
  if (!options.follow) survey(sender);
  struct hitrace__reader *reader = open_files((struct hitrace__read_options){
      .follow = options.follow, .position = text_in(saved->position)});
  CHECK(reader != NULL);
  struct hitrace__span_list *queue = hitrace__sender_queue(sender);
  for (bool is_last = false; batches != 0; batches--) {
    const enum hitrace__send_progress progress =
        hitrace__sender_fill(sender, reader, BATCH_SPANS);
    CHECK(progress != HITRACE__SEND_NO_MEMORY);
    if (queue->first != NULL) {
      send_batch(queue, encoding);
    } else if (progress == HITRACE__SEND_DRAINED) {
      if (is_last) break;
      is_last = true;
      hitrace__reader_refresh(reader, true);
    }
  }
  saved->position.size = saved->owed.size = saved->kept.size = 0;
  hitrace__reader_save(reader, &saved->position);
  hitrace__sender_save(sender, &saved->owed, &saved->kept);
  close_files(reader);
  hitrace__sender_free(sender);
}

void fuzz(struct input input) {
  static const struct hitrace__encoding *const encodings[] = {
      &hitrace__otlp_protobuf, &hitrace__otlp_json, &hitrace__zipkin_json};
  const struct hitrace__encoding *encoding =
      encodings[take_choice(&input, COUNT(encodings))];
  const size_t first_batches = take_choice(&input, 8);
  struct hitrace__send_options options = {.follow = take_choice(&input, 2)};
  options.idle_ns = (int64_t)take_number(&input, 1) * NS_PER_MS;
  const uint64_t slower_than_ms = take_number(&input, 1);
  options.query.by_duration = slower_than_ms != 0;
  options.query.slower_than_ns = (slower_than_ms - 1) * NS_PER_MS;
  options.query.failed = take_choice(&input, 2);
  options.sample = (double)take_choice(&input, 3) / 2;
  options.hung_ns = options.idle_ns;
  unpack_files(input);

  struct checkpoint saved = {0};
  send_some(options, encoding, first_batches, &saved);
  send_some(options, encoding, SIZE_MAX, &saved);
  free(saved.position.data);
  free(saved.owed.data);
  free(saved.kept.data);
}

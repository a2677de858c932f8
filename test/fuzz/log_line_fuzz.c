/* Any tag and message make one line that fits its room, and forge no id. */
#include <ctype.h>

#include "core/log/log_line.h"
#include "support/fuzz.h"
#include "support/syntax.h"

static size_t count_id_prefixes(struct input line) {
  size_t count = 0;
  while (line.size != 0) {
    if (take_number(&line, 1) != '[') continue;
    struct input rest = line;
    size_t digits = 0;
    while (isxdigit((int)take_number(&rest, 1))) digits++;
    count += digits >= 15;
  }
  return count;
}

void fuzz(struct input input) {
  const bool as_json = take_choice(&input, 2);
  const hitrace_context context = {
      .id = {.valid = take_choice(&input, 2), .chainId = 1}};
  const size_t room = HITRACE__LOG_HEAD_ROOM + 1 + take_number(&input, 1);
  const size_t tag_size = take_choice(&input, HITRACE__MAX_TAG_SIZE + 1);
  const struct input tag = take_bytes(&input, tag_size);
  const struct hitrace__log_entry entry = {
      .level = HITRACE__LOG_INFO,
      .tag = {tag.bytes, tag.size},
      .message = {input.bytes, input.size}};
  struct hitrace__log_origin origin = {.pid = UINT32_MAX, .tid = UINT32_MAX};
  hitrace__log_line_start(as_json);
  hitrace__log_date(0, origin.date);

  struct hitrace__log_line line = {.bytes = malloc(room), .room = room};
  hitrace__log_lay_out(&line, &entry, &origin, &context);
  const struct input written = {line.bytes, line.size};
  CHECK(count_lines(written) == 1);
  CHECK(!as_json || is_json(written));
  CHECK(count_id_prefixes(written) == (context.id.valid && !as_json));
  free(line.bytes);
}

/* Any command line is parsed, or refused as misuse. NULs part its words. */
#include "cli/command.h"
#include "cli/option_values.h"
#include "support/fuzz.h"

enum { MAX_WORDS = 40 };

static void check_status(int status) {
  CHECK(status == 0 || status == HITRACE__EXIT_MISUSE);
}

static void read_values(const struct hitrace__call *call) {
  struct hitrace__typed_time time = {0};
  struct hitrace__query query = {0};
  uint64_t ns = 0;
  double share = 0;
  check_status(hitrace__time_option(call, "from", &time));
  check_status(hitrace__duration_option(call, "idle", &ns));
  check_status(hitrace__percentage_option(call, "fail-over", &share));
  check_status(hitrace__query_of(call, &query));
  CHECK(share >= 0);
  if (call->word_count == 0 || strcmp(call->command->name, "chain") != 0)
    return;
  const struct hitrace__typed_id id = hitrace__find_typed_id(call->words[0]);
  CHECK(id.digits[strspn(id.digits, "0123456789abcdef")] == '\0');
}

void fuzz(struct input input) {
  char *words[MAX_WORDS];
  size_t count = 0;
  while (input.size != 0 && count < MAX_WORDS) {
    struct input word = take_bytes(&input, strnlen(input.bytes, input.size));
    words[count++] = take_string(&word);
    take_bytes(&input, 1);
  }
  const struct hitrace__installation installation = {.version = "1"};
  struct hitrace__call call;
  const int status = hitrace__parse_call(&call, &installation,
                                         (const char *const *)words, count);
  if (status == HITRACE__PARSED) {
    CHECK(call.words[call.word_count] == NULL && call.word_count <= count);
    read_values(&call);
  } else {
    check_status(status);
  }
  hitrace__call_free(&call);
  while (count != 0) free(words[--count]);
}

/* A control file gives settings that the recorder takes, or no capture. */
#include <errno.h>

#include "common/format.h"
#include "core/capture/control.h"
#include "core/capture/settings.h"
#include "support/fuzz.h"

static bool check(const void *bytes, size_t size) {
  struct hitrace__control control;
  const int error = hitrace__control_parse(bytes, size, &control);
  CHECK(control.min_level <= HITRACE_LEVEL_MAX);
  if (error != 0) {
    CHECK(error == -EBADMSG && control.capture_id == 0);
    return false;
  }
  CHECK(size >= sizeof control && memcmp(&control, bytes, sizeof control) == 0);
  static struct hitrace__settings settings;
  CHECK(control.capture_id == 0 ||
        (control.size_kb != 0 &&
         hitrace__settings_from(&settings, "/", (hitrace_mode)control.mode,
                                control.size_kb) == 0));
  return true;
}

void fuzz(struct input input) {
  check(input.bytes, input.size);

  /* No search would find the checksum. */
  uint64_t words[sizeof(struct hitrace__control) / sizeof(uint64_t)] = {0};
  uint64_t *checksum = &words[COUNT(words) - 1];
  for (uint64_t *word = words; word != checksum; word++) {
    *word = take_number(&input, sizeof *word);
    *checksum = hitrace__mix(*checksum + *word);
  }
  const bool is_idle = words[0] >> 32 == 1 && words[1] == 0 && words[3] == 0;
  const bool is_taken = check(words, sizeof words);
  CHECK(is_taken || !is_idle);
  if (!is_taken) return;
  const size_t bit = take_number(&input, 2) % (sizeof words * 8);
  words[bit / 64] ^= UINT64_C(1) << bit % 64;
  CHECK(!check(words, sizeof words));
}

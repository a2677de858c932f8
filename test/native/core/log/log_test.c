/* clang-format off */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
/* clang-format on */
#include <errno.h>
#include <hilog/log.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { MAX_MESSAGE = 4096 };

static char last[MAX_MESSAGE + 1];
static char last_tag[64];
static int calls;

static void keep(LogType type, LogLevel level, unsigned domain, const char *tag,
                 const char *message) {
  (void)type;
  (void)level;
  (void)domain;
  (void)snprintf(last, sizeof last, "%s", message);
  (void)snprintf(last_tag, sizeof last_tag, "%s", tag);
  calls++;
}

static int reset(void **state) {
  (void)state;
  calls = 0;
  OH_LOG_SetCallback(keep);
  OH_LOG_SetLogLevel(LOG_INFO, UNSET_LOGLEVEL);
  return 0;
}

/* Unchecked by the compiler, since some formats are wrong on purpose. */
static const char *logged(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int size = OH_LOG_VPrint(LOG_APP, LOG_INFO, 0, "t", format, arguments);
  va_end(arguments);
  assert_int_equal(size, strlen(last));
  return last;
}

#define SAME_AS_PRINTF(spec, ...)                                          \
  do {                                                                     \
    char expected[MAX_MESSAGE + 1];                                        \
    assert_true(snprintf(expected, sizeof expected, "%" spec "|%d",        \
                         __VA_ARGS__, 7) > 0);                             \
    assert_string_equal(                                                   \
        logged("%{public}" spec "|%{public}d", __VA_ARGS__, 7), expected); \
    assert_string_equal(logged("%" spec "|%{public}d", __VA_ARGS__, 7),    \
                        "<private>|7");                                    \
  } while (0)

static void public_values_match_printf_and_others_are_masked(void **state) {
  (void)state;
  SAME_AS_PRINTF("d", INT_MIN);
  SAME_AS_PRINTF("u", UINT_MAX);
  SAME_AS_PRINTF("lld", LLONG_MIN);
  SAME_AS_PRINTF("lu", ULONG_MAX);
  SAME_AS_PRINTF("hhd", (signed char)-3);
  SAME_AS_PRINTF("hx", (unsigned short)0xfffe);
  SAME_AS_PRINTF("zu", SIZE_MAX);
  SAME_AS_PRINTF("td", (ptrdiff_t)-9);
  SAME_AS_PRINTF("#jo", (uintmax_t)8);
  SAME_AS_PRINTF("08X", 0xabcU);
  SAME_AS_PRINTF("+-7.3d", 5);
  SAME_AS_PRINTF("*d", -6, 42);
  SAME_AS_PRINTF("*.*f", 9, 2, 3.14159);
  SAME_AS_PRINTF("Lg", 2.5L);
  SAME_AS_PRINTF("le", 1e-7);
  SAME_AS_PRINTF("c", 'x');
  SAME_AS_PRINTF("lc", (wint_t)L'x');
  SAME_AS_PRINTF("s", "text");
  SAME_AS_PRINTF(".*s", 2, "text");
  SAME_AS_PRINTF("ls", L"wide");
  SAME_AS_PRINTF("p", (void *)last);
  assert_string_equal(logged("%{private}s 100%%", "secret"), "<private> 100%");
  assert_string_equal(logged("%{public}s", NULL), "(null)");
}

static void no_argument_is_read_after_a_doubtful_conversion(void **state) {
  (void)state;
  static const char *const formats[] = {
      "%n %{public}s",
      "%{public}n %{public}s",
      "%{public}2$s %{public}s",
      "%{public}*1$s %{public}s",
      "%{PUBLIC}s %{public}s",
      "%{public %{public}s",
      "%y %{public}s",
      "%{public}Ls %{public}s",
      "%{public}{public}s",
      "%{public}",
      "%",
      "%5",
  };
  char secret[] = "secret";
  for (size_t index = 0; index < sizeof formats / sizeof *formats; index++) {
    assert_string_equal(logged(formats[index], secret, secret), formats[index]);
    assert_string_equal(secret, "secret");
  }
}

static void long_text_is_cut_between_characters(void **state) {
  (void)state;
  assert_int_equal(strlen(logged("%{public}*d", INT_MAX, 1)), MAX_MESSAGE);
  assert_int_equal(strlen(logged("%{public}*d", INT_MIN, 1)), MAX_MESSAGE);
  assert_int_equal(strlen(logged("%{public}99999999999d%s", 1, "")),
                   MAX_MESSAGE);
  assert_int_equal(strlen(logged("%{public}4094d\xf0\x9f\x98\x80", 1)), 4094);

  OH_LOG_PrintMsg(LOG_APP, LOG_INFO, 0,
                  "012345678901234567890123456789\xc3\xa9", "%s");
  assert_string_equal(last_tag, "012345678901234567890123456789");
  assert_string_equal(last, "%s");
  assert_int_equal(
      OH_LOG_PrintMsgByLen(LOG_APP, LOG_INFO, 0, "tags", 3, "text", 2), 2);
  assert_string_equal(last_tag, "tag");
  assert_string_equal(last, "te");
}

static void errno_is_printed_and_kept(void **state) {
  (void)state;
  errno = ENOENT;
  const char *message = logged("%{public}m");
  assert_int_equal(errno, ENOENT);
  assert_string_equal(message, strerror(ENOENT));
}

static void levels_and_bad_arguments_drop_the_line(void **state) {
  (void)state;
  assert_int_equal(OH_LOG_PrintMsg(LOG_APP, LOG_DEBUG, 0, "t", "m"), -1);
  assert_int_equal(OH_LOG_PrintMsg(LOG_APP, (LogLevel)8, 0, "t", "m"), -1);
  assert_int_equal(OH_LOG_PrintMsg(LOG_APP, LOG_INFO, 0x10000, "t", "m"), -1);
  assert_true(OH_LOG_IsLoggable(0xD003200, "t", LOG_FATAL));
  assert_int_equal(OH_LOG_PrintMsg(LOG_APP, LOG_INFO, 0, "t", NULL), -1);
  OH_LOG_FATAL(LOG_APP, "this file defines no LOG_TAG");
  assert_int_equal(calls, 0);

  OH_LOG_SetMinLogLevel(LOG_DEBUG);
  assert_false(OH_LOG_IsLoggable(0, "t", LOG_DEBUG));
  OH_LOG_SetLogLevel(LOG_DEBUG, PREFER_OPEN_LOG);
  assert_true(OH_LOG_IsLoggable(0xffff, "t", LOG_DEBUG));
  OH_LOG_SetMinLogLevel(LOG_ERROR);
  assert_false(OH_LOG_IsLoggable(0, "t", LOG_WARN));

  OH_HiTrace_BeginChain("still logged", 0);
  assert_string_equal(last, "HiTraceBegin name:still logged flags:0x00.");
  OH_HiTrace_ClearId();
}

static void log_again(LogType type, LogLevel level, unsigned domain,
                      const char *tag, const char *message) {
  keep(type, level, domain, tag, message);
  OH_LOG_PrintMsg(type, level, domain, tag, "inner");
  errno = EIO;
}

static void a_callback_may_log_and_can_be_removed(void **state) {
  (void)state;
  OH_LOG_SetCallback(log_again);
  errno = 0;
  assert_string_equal(logged("outer"), "outer");
  assert_int_equal(errno, 0);
  OH_LOG_SetCallback(NULL);
  OH_LOG_PrintMsg(LOG_APP, LOG_INFO, 0, "t", "unseen");
  assert_int_equal(calls, 1);
}

/* With the sanitizers on, this also checks the line's buffers. */
static void random_bytes_never_overrun_a_line(void **state) {
  (void)state;
  static const char alphabet[] = "\x01\n[a \"\\\xe2\x80\xa8\xff\xf0";
  char text[MAX_MESSAGE + 100];
  unsigned seed = 1;
  for (int round = 0; round < 300; round++) {
    const size_t size = (size_t)rand_r(&seed) % sizeof text;
    const size_t kinds = 1 + (size_t)round % (sizeof alphabet - 1);
    for (size_t at = 0; at < sizeof text; at++) {
      text[at] = alphabet[(size_t)rand_r(&seed) % kinds];
    }
    const int kept =
        OH_LOG_PrintMsgByLen(LOG_APP, LOG_INFO, 0, text, size, text, size);
    assert_in_range(kept, size < MAX_MESSAGE - 3 ? size : MAX_MESSAGE - 3,
                    MAX_MESSAGE);
    assert_memory_equal(last, text, (size_t)kept);
  }
}

int main(void) {
  setenv("HITRACE_LOG", "/dev/null", 1);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(public_values_match_printf_and_others_are_masked,
                             reset),
      cmocka_unit_test_setup(no_argument_is_read_after_a_doubtful_conversion,
                             reset),
      cmocka_unit_test_setup(long_text_is_cut_between_characters, reset),
      cmocka_unit_test_setup(errno_is_printed_and_kept, reset),
      cmocka_unit_test_setup(levels_and_bad_arguments_drop_the_line, reset),
      cmocka_unit_test_setup(a_callback_may_log_and_can_be_removed, reset),
      cmocka_unit_test_setup(random_bytes_never_overrun_a_line, reset),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "cli/sink.h"

static const struct hitrace__option options[] = {
    {"cflags", 0, NULL, "For the compiler"},
    {"libs", 0, NULL, "For the linker; the program then runs with no set-up"},
    {0},
};

/* Escapes a path as pkg-config does, which make, CMake and `eval` all undo. */
static void put_flag(struct hitrace__output *out, const char *flag,
                     const char *dir) {
  if (out->size != 0) hitrace__put_char(out, ' ');
  hitrace__put(out, flag);
  for (; *dir != '\0'; dir++) {
    if (strchr(" \t\n\r\f\v\"'\\$`&;|<>()*?#", *dir) != NULL) {
      hitrace__put_char(out, '\\');
    }
    hitrace__put_char(out, *dir);
  }
}

static int run(struct hitrace__call *call) {
  if (call->word_count != 0) {
    return hitrace__misuse(call, "unexpected argument \"%s\"", call->words[0]);
  }
  if (call->given_count == 0) {
    return hitrace__misuse(call, "give --cflags, --libs or both");
  }
  const struct hitrace__installation *installation = call->installation;
  if (installation->include_dir == NULL || installation->library_dir == NULL) {
    return hitrace__fail(
        "the headers and library are not beside this program; run the one that "
        "'cmake --install' installed");
  }
  struct hitrace__output *out = &call->terminal.out;
  if (hitrace__value_of(call, "cflags") != NULL) {
    put_flag(out, "-I", installation->include_dir);
  }
  if (hitrace__value_of(call, "libs") != NULL) {
    put_flag(out, "-L", installation->library_dir);
    put_flag(out, "-Wl,-rpath,", installation->library_dir);
    hitrace__put(out, " -l:libhitrace.so.1");
  }
  hitrace__put_char(out, '\n');
  return hitrace__print(out);
}

const struct hitrace__command hitrace__config_command = {
    .name = "config",
    .summary =
        "Print the flags that build a C program or addon against this "
        "installation",
    .usage = "hitrace config [--cflags] [--libs]",
    .options = {options},
    .details = "Example:\n  cc app.c $(hitrace config --cflags --libs) -o app",
    .run = run,
};

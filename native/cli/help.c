#include "cli/help.h"

#include <stdio.h>

static void put_row(struct hitrace__output *out, const char *term, size_t width,
                    const char *explanation) {
  hitrace__put(out, "  ");
  const size_t start = out->size;
  hitrace__put(out, term);
  hitrace__pad_from(out, start, width + HITRACE__GAP);
  hitrace__put(out, explanation);
  hitrace__put_char(out, '\n');
}

void hitrace__put_main_help(struct hitrace__output *out,
                            const struct hitrace__command *const *commands) {
  hitrace__put(out, "Usage: hitrace COMMAND [options]\n\nCommands:\n");
  for (; *commands != NULL; commands++) {
    put_row(out, (*commands)->name, strlen("capture"), (*commands)->summary);
  }
  hitrace__put(out,
               "\nStart with 'hitrace record -- node app.js'.\n"
               "'hitrace COMMAND --help' explains a command, and "
               "'hitrace --version' prints the version.\n");
}

static struct hitrace__words term_of(const struct hitrace__option *option) {
  const char letter[] = {'-', option->letter, ',', '\0'};
  struct hitrace__words term;
  (void)snprintf(term.text, sizeof term.text, "%s --%s%s%s",
                 option->letter != 0 ? letter : "   ", option->name,
                 option->value != NULL ? " " : "",
                 option->value != NULL ? option->value : "");
  return term;
}

/* The command's options in turn, and then --help. */
static const struct hitrace__option *option_at(
    const struct hitrace__command *command, size_t index) {
  for (size_t list = 0; command->options[list] != NULL; list++) {
    const struct hitrace__option *option = command->options[list];
    for (; option->name != NULL; option++) {
      if (index-- == 0) return option;
    }
  }
  return index == 0 ? &hitrace__help_option : NULL;
}

void hitrace__put_command_help(struct hitrace__output *out,
                               const struct hitrace__command *command) {
  const struct hitrace__option *option = NULL;
  size_t width = 0;
  for (size_t at = 0; (option = option_at(command, at)) != NULL; at++) {
    const size_t size = strlen(term_of(option).text);
    if (size > width) width = size;
  }
  hitrace__put(out, "Usage: ");
  hitrace__put(out, command->usage);
  hitrace__put(out, "\n\n");
  hitrace__put(out, command->summary);
  hitrace__put(out, "\n\nOptions:\n");
  for (size_t at = 0; (option = option_at(command, at)) != NULL; at++) {
    put_row(out, term_of(option).text, width, option->help);
  }
  if (command->details == NULL) return;
  hitrace__put_char(out, '\n');
  hitrace__put(out, command->details);
  hitrace__put_char(out, '\n');
}

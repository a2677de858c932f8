#include "cli/command.h"

#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "cli/sink.h"

/* In the order of use. */
static const struct hitrace__command *const commands[] = {
    &hitrace__record_command, &hitrace__report_command,
    &hitrace__chain_command,  &hitrace__diff_command,
    &hitrace__view_command,   &hitrace__export_command,
    &hitrace__send_command,   &hitrace__capture_command,
    &hitrace__config_command, NULL,
};

static const struct hitrace__command *command_named(const char *name) {
  const struct hitrace__command *const *command = commands;
  while (*command != NULL && strcmp((*command)->name, name) != 0) command++;
  return *command;
}

static bool is_one_of(const char *word, const char *const *choices) {
  while (*choices != NULL && strcmp(word, *choices) != 0) choices++;
  return *choices != NULL;
}

#define IS_ONE_OF(word, ...) \
  is_one_of(word, (const char *const[]){__VA_ARGS__, NULL})

/* OpenHarmony's command has no subcommands: it starts with a flag or a tag. */
static bool is_capture(const char *const *args, size_t count) {
  for (size_t at = 0; at < count; at++) {
    if (IS_ONE_OF(args[at], "app", "ohos", "-t", "--time") ||
        strstr(args[at], "--trace_") == args[at]) {
      return true;
    }
  }
  return args[0][0] == '-';
}

static int refuse_command(struct hitrace__call *call, const char *name) {
  const char *names = commands[0]->name;
  for (size_t at = 1; commands[at] != NULL; at++) {
    names =
        hitrace__phrase(&call->terminal, "%s, %s", names, commands[at]->name);
  }
  return hitrace__misuse(call, "unknown command \"%s\"; the commands are %s",
                         name, names);
}

static int print_help(struct hitrace__call *call,
                      const struct hitrace__command *command) {
  struct hitrace__output *out = &call->terminal.out;
  if (command != NULL) {
    hitrace__put_command_help(out, command);
  } else {
    hitrace__put_main_help(out, commands);
  }
  return hitrace__print(out);
}

int hitrace__parse_call(struct hitrace__call *call,
                        const struct hitrace__installation *installation,
                        const char *const *args, size_t count) {
  *call = (struct hitrace__call){
      .installation = installation,
      .terminal = hitrace__terminal_for(STDOUT_FILENO),
  };
  struct hitrace__output *out = &call->terminal.out;
  hitrace__survive_failed_writes();
  if (count == 0) {
    hitrace__put_main_help(out, commands);
    (void)hitrace__write_all(STDERR_FILENO, out->data, out->size);
    return HITRACE__EXIT_MISUSE;
  }
  if (IS_ONE_OF(args[0], "help", "--help", "-h")) {
    return print_help(call, count > 1 ? command_named(args[1]) : NULL);
  }
  if (IS_ONE_OF(args[0], "--version", "-v", "-V")) {
    hitrace__put(out, installation->version);
    hitrace__put_char(out, '\n');
    return hitrace__print(out);
  }
  call->command = command_named(args[0]);
  const size_t skipped = call->command != NULL;
  if (call->command == NULL) {
    if (!is_capture(args, count)) return refuse_command(call, args[0]);
    call->command = &hitrace__capture_command;
  }
  const int status =
      hitrace__parse_options(call, args + skipped, count - skipped);
  if (status != 0) return status;
  if (hitrace__value_of(call, "help") == NULL) return HITRACE__PARSED;
  return print_help(call, call->command);
}

bool hitrace__needs_node(const struct hitrace__call *call) {
  return call->command->run == NULL || hitrace__sends(call);
}

int hitrace__run_call(struct hitrace__call *call) {
  if (!hitrace__needs_node(call)) return call->command->run(call);
  return hitrace__fail(
      "%s needs Node.js: use the command of the npm package hitrace, which "
      "reads the same recordings",
      call->command->run == NULL ? call->command->name : "sending");
}

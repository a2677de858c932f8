#include "cli/call.h"

#include <stdarg.h>
#include <stdlib.h>

#include "cli/messages.h"

const struct hitrace__option hitrace__help_option = {"help", 'h', NULL,
                                                     "Show this help"};

const char *hitrace__value_of(const struct hitrace__call *call,
                              const char *name) {
  for (size_t at = call->given_count; at-- > 0;) {
    const struct hitrace__given *given = &call->given[at];
    if (strcmp(given->option->name, name) == 0) return given->value;
  }
  return NULL;
}

int hitrace__misuse(const struct hitrace__call *call, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  hitrace__say_list(format, arguments);
  va_end(arguments);
  hitrace__write_message("Try 'hitrace ");
  if (call->command != NULL) {
    hitrace__write_message(call->command->name);
    hitrace__write_message(" ");
  }
  hitrace__write_message("--help'.\n");
  return HITRACE__EXIT_MISUSE;
}

static bool is_called(const struct hitrace__option *option,
                      struct hitrace__text name, bool is_letter) {
  return is_letter ? option->letter == name.data[0]
                   : hitrace__text_equal(hitrace__text_of(option->name), name);
}

static const struct hitrace__option *find_option(
    const struct hitrace__command *command, struct hitrace__text name,
    bool is_letter) {
  for (size_t list = 0; command->options[list] != NULL; list++) {
    const struct hitrace__option *option = command->options[list];
    for (; option->name != NULL; option++) {
      if (is_called(option, name, is_letter)) return option;
    }
  }
  return is_called(&hitrace__help_option, name, is_letter)
             ? &hitrace__help_option
             : NULL;
}

/* The arguments that are still to be read. */
struct rest {
  const char *const *next, *const *end;
};

static bool looks_like_option(const char *word) {
  return word[0] == '-' && word[1] != '\0';
}

/* `value` is what was joined to the option, or NULL. */
static int take_option(struct hitrace__call *call,
                       const struct hitrace__option *option, const char *value,
                       struct rest *rest) {
  if (option->value == NULL && value != NULL) {
    return hitrace__misuse(call, "--%s takes no value", option->name);
  }
  if (option->value != NULL && value == NULL) {
    if (rest->next == rest->end) {
      return hitrace__misuse(call, "--%s needs its %s", option->name,
                             option->value);
    }
    value = *rest->next++;
    if (looks_like_option(value)) {
      return hitrace__misuse(
          call, "--%s needs its %s; if that is %s, write --%s=%s", option->name,
          option->value, value, option->name, value);
    }
  }
  call->given[call->given_count++] =
      (struct hitrace__given){option, value != NULL ? value : ""};
  return 0;
}

static int take_long(struct hitrace__call *call, const char *word,
                     struct rest *rest) {
  const struct hitrace__text name = {word, strcspn(word, "=")};
  const struct hitrace__option *option =
      find_option(call->command, name, false);
  if (option == NULL) {
    return hitrace__misuse(call, "unknown option --%.*s", (int)name.size, word);
  }
  return take_option(
      call, option, word[name.size] == '=' ? word + name.size + 1 : NULL, rest);
}

/* Letters can be joined, as in -ao FILE and -oFILE. */
static int take_letters(struct hitrace__call *call, const char *letters,
                        struct rest *rest) {
  for (; *letters != '\0'; letters++) {
    const struct hitrace__option *option =
        find_option(call->command, (struct hitrace__text){letters, 1}, true);
    if (option == NULL) {
      return hitrace__misuse(call, "unknown option -%.*s",
                             (unsigned char)*letters < 0x80 ? 1 : -1, letters);
    }
    if (option->value != NULL) {
      return take_option(call, option, letters[1] ? letters + 1 : NULL, rest);
    }
    (void)take_option(call, option, NULL, rest);
  }
  return 0;
}

int hitrace__parse_options(struct hitrace__call *call, const char *const *args,
                           size_t count) {
  size_t most_options = 1;
  for (size_t at = 0; at < count; at++) most_options += strlen(args[at]);
  call->given = calloc(most_options, sizeof *call->given);
  call->words = calloc(count + 1, sizeof *call->words);
  if (call->given == NULL || call->words == NULL) return hitrace__no_memory();

  bool options_ended = false;
  int status = 0;
  for (struct rest rest = {args, args + count};
       rest.next != rest.end && status == 0;) {
    const char *word = *rest.next++;
    if (options_ended || !looks_like_option(word)) {
      call->words[call->word_count++] = word;
      options_ended |= call->command->takes_program;
    } else if (strcmp(word, "--") == 0) {
      options_ended = true;
    } else {
      status = word[1] == '-' ? take_long(call, word + 2, &rest)
                              : take_letters(call, word + 1, &rest);
    }
  }
  return status;
}

void hitrace__call_free(struct hitrace__call *call) {
  free(call->given);
  free(call->words);
  hitrace__terminal_free(&call->terminal);
}

#include "reader/analysis/death/symbols.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/annotation.h"
#include "reader/analysis/death/binary.h"

enum { MAX_MODULES = 16, MAX_INLINED = 8, ADDRESS_ROOM = 20 };

/* What one address stands for: its function, after any that were inlined. */
struct address {
  uint8_t module;
  char text[ADDRESS_ROOM];
  uint64_t value;
  bool has_symbol;
  size_t count;
  struct hitrace__js_frame frames[MAX_INLINED];
};

struct naming {
  struct hitrace__stacks *stacks;
  size_t module_count, count;
  struct {
    struct hitrace__text build_id, path;
  } modules[MAX_MODULES];
  struct address addresses[HITRACE__MAX_FRAMES];
};

static void read_fields(struct naming *naming, struct hitrace__text fields) {
  uint8_t tag = 0;
  struct hitrace__text key;
  struct hitrace__text value;
  while (naming->count < HITRACE__MAX_FRAMES &&
         hitrace__take_field(&fields, &tag, &key, &value)) {
    if (tag == HITRACE__FIELD_MODULE && naming->module_count < MAX_MODULES) {
      naming->modules[naming->module_count].build_id = key;
      naming->modules[naming->module_count++].path = value;
    } else if (tag == HITRACE__FIELD_ADDRESS && key.size == 1 &&
               (uint8_t)key.data[0] < naming->module_count &&
               value.size <= sizeof(uint64_t)) {
      struct address *address = &naming->addresses[naming->count++];
      address->module = (uint8_t)key.data[0];
      memcpy(&address->value, value.data, value.size);
      snprintf(address->text, ADDRESS_ROOM, "0x%" PRIx64, address->value);
      address->count = 1;
      address->frames[0].function = hitrace__text_of(address->text);
      address->frames[0].script = naming->modules[address->module].path;
    }
  }
}

static FILE *start_addr2line(char **arguments, pid_t *child) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return NULL;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null",
                                   O_WRONLY, 0);
  /* No environment, or it might fetch debug information over the network. */
  char *environment[] = {NULL};
  const int error =
      posix_spawnp(child, arguments[0], &actions, NULL, arguments, environment);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  FILE *answers = error == 0 ? fdopen(ends[0], "r") : NULL;
  if (answers == NULL) close(ends[0]);
  return answers;
}

static struct hitrace__text keep_line(struct naming *naming, char *line) {
  return hitrace__stacks_keep(naming->stacks,
                              hitrace__text_at(line, strcspn(line, "\n")));
}

/* `place` is as in "/src/parse.c:12 (discriminator 1)" or "??:?". With no line,
 * addr2line names the nearest symbol, which in a stripped file can be another
 * function's. */
static void take_answer(struct naming *naming, struct address *address,
                        size_t depth, char *function, char *place) {
  char *const colon = strrchr(place, ':');
  const uint32_t line =
      colon != NULL ? (uint32_t)strtoul(colon + 1, NULL, 10) : 0;
  if (depth >= MAX_INLINED || function[0] == '?' ||
      (line == 0 && (!address->has_symbol || depth != 0))) {
    return;
  }
  const struct hitrace__text binary = naming->modules[address->module].path;
  struct hitrace__js_frame frame = {
      keep_line(naming, function), binary, {0, 0}};
  /* The system's own sources would pass for the program's. */
  if (line != 0 && hitrace__place_origin(&(struct hitrace__place){binary, 0}) !=
                       HITRACE__ORIGIN_RUNTIME) {
    *colon = '\0';
    frame.script = keep_line(naming, place);
    frame.at.line = line;
  }
  if (depth >= address->count) depth = address->count++;
  address->frames[depth] = frame;
}

/* Each answer is the address, then pairs of lines, innermost first. */
static void read_answers(struct naming *naming, FILE *answers,
                         struct address **asked, size_t count) {
  char *function = NULL;
  char *place = NULL;
  size_t function_room = 0;
  size_t place_room = 0;
  for (size_t seen = 0, depth = 0;
       getline(&function, &function_room, answers) > 0;) {
    if (strncmp(function, "0x", 2) == 0) {
      seen++;
      depth = 0;
    } else if (getline(&place, &place_room, answers) > 0 && seen != 0 &&
               seen <= count) {
      take_answer(naming, asked[seen - 1], depth++, function, place);
    }
  }
  free(function);
  free(place);
}

static void name_module(struct naming *naming, size_t module) {
  char path[HITRACE__DEATH_NOTE_SIZE];
  snprintf(path, sizeof path, "%.*s", (int)naming->modules[module].path.size,
           naming->modules[module].path.data);
  const struct hitrace__text binary =
      hitrace__binary_open(path, naming->modules[module].build_id);
  if (binary.size == 0) return;

  enum { FIXED = 3 };
  char *arguments[FIXED + HITRACE__MAX_FRAMES + 1] = {(char *)"addr2line",
                                                      (char *)"-afiCe", path};
  struct address *asked[HITRACE__MAX_FRAMES];
  size_t count = 0;
  for (size_t at = 0; at < naming->count; at++) {
    struct address *address = &naming->addresses[at];
    if (address->module != module) continue;
    const struct hitrace__text symbol =
        hitrace__binary_symbol(binary, address->value);
    address->has_symbol = symbol.size != 0;
    if (address->has_symbol) {
      address->frames[0].function =
          hitrace__stacks_keep(naming->stacks, symbol);
    }
    arguments[FIXED + count] = address->text;
    asked[count++] = address;
  }
  hitrace__binary_close(binary);

  pid_t child = 0;
  FILE *answers = count != 0 ? start_addr2line(arguments, &child) : NULL;
  if (answers == NULL) return;
  read_answers(naming, answers, asked, count);
  (void)fclose(answers);
  while (waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
}

const struct hitrace__stack *hitrace__native_stack(
    struct hitrace__stacks *stacks, const struct hitrace__process *process,
    struct hitrace__text fields) {
  struct naming *naming = calloc(1, sizeof *naming);
  stacks->failed |= naming == NULL;
  if (naming == NULL) return NULL;
  naming->stacks = stacks;
  read_fields(naming, fields);
  for (size_t at = 0; at < naming->module_count; at++) name_module(naming, at);

  struct hitrace__js_frame frames[HITRACE__MAX_FRAMES];
  size_t count = 0;
  for (size_t at = 0; at < naming->count; at++) {
    const struct address *address = &naming->addresses[at];
    /* The C library's entry point is linked into the program. */
    if (hitrace__text_equal(address->frames[0].function,
                            hitrace__text_of("_start"))) {
      break;
    }
    for (size_t depth = 0;
         depth < address->count && count < HITRACE__MAX_FRAMES; depth++) {
      frames[count++] = address->frames[depth];
    }
  }
  const struct hitrace__stack *stack =
      hitrace__stack_make(stacks, process, frames, count);
  free(naming);
  return stack;
}

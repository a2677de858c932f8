#include "cli/record/environment.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/values.h"

enum { MAX_OWN_ENTRIES = 5 };

static void set(struct hitrace__environment *environment, const char *name,
                const char *value) {
  char **entry = &environment->entries[environment->own_count];
  if (value != NULL && asprintf(entry, "%s=%s", name, value) >= 0) {
    environment->own_count++;
  } else {
    environment->failed = true;
  }
}

static void set_default(struct hitrace__environment *environment,
                        const char *name, const char *value) {
  if (hitrace__tidy(hitrace__text_of(getenv(name))).size == 0) {
    set(environment, name, value);
  }
}

/* By its absolute path, for children in other folders, and first, so that the
 * user's own preloads are traced too. */
static void add_preload(struct hitrace__environment *environment,
                        const char *file) {
  const char *before = hitrace__text_of(getenv("NODE_OPTIONS")).data;
  struct hitrace__output options = {0};
  hitrace__put(&options, "--require \"");
  for (; *file != '\0'; file++) {
    if (*file == '"' || *file == '\\') hitrace__put_char(&options, '\\');
    hitrace__put_char(&options, *file);
  }
  hitrace__put_char(&options, '"');
  if (options.failed ||
      memmem(before, strlen(before), options.data, options.size) == NULL) {
    if (*before != '\0') hitrace__put_char(&options, ' ');
    hitrace__put_bytes(&options, before, strlen(before) + 1);
    set(environment, "NODE_OPTIONS", options.failed ? NULL : options.data);
  }
  free(options.data);
}

static bool is_replaced(const struct hitrace__environment *environment,
                        const char *entry) {
  const size_t size = strcspn(entry, "=") + 1;
  for (size_t at = 0; at < environment->own_count; at++) {
    if (strncmp(environment->entries[at], entry, size) == 0) return true;
  }
  return false;
}

int hitrace__make_environment(struct hitrace__environment *environment,
                              const struct hitrace__call *call,
                              const char *dir) {
  size_t count = 0;
  while (environ[count] != NULL) count++;
  *environment = (struct hitrace__environment){
      .entries = calloc(count + MAX_OWN_ENTRIES + 1, sizeof(char *))};
  if (environment->entries == NULL) return ENOMEM;
  char absolute[PATH_MAX];
  if (realpath(dir, absolute) == NULL) return errno;
  set(environment, "HITRACE_DIR", absolute);
  if (hitrace__value_of(call, "ring") != NULL) {
    set(environment, "HITRACE_MODE", "ring");
  } else {
    set_default(environment, "HITRACE_MODE", "full");
  }
  if (hitrace__value_of(call, "profile") != NULL)
    set(environment, "HITRACE_PROFILE", "1");
  set_default(environment, "HITRACE_CRASH", "on");
  const char *preload = call->installation->preload;
  if (preload != NULL) add_preload(environment, preload);

  char **next = environment->entries + environment->own_count;
  for (size_t at = 0; at < count; at++) {
    if (!is_replaced(environment, environ[at])) *next++ = environ[at];
  }
  return environment->failed ? ENOMEM : 0;
}

void hitrace__environment_free(struct hitrace__environment *environment) {
  for (size_t at = 0; at < environment->own_count; at++) {
    free(environment->entries[at]);
  }
  free(environment->entries);
}

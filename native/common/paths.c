#include "common/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/values.h"

enum {
  UNSET_VARIABLE = -ENOKEY,
  STRAY_QUOTE = -EILSEQ,
  OTHERS_HOME = -EUSERS,
  LINE_BREAK = -EBADMSG,
};

struct path {
  char text[PATH_MAX];
  size_t size;
};

int hitrace__absolute_path(const char *path, char out[PATH_MAX]) {
  size_t size = 0;
  if (path[0] != '/') {
    if (getcwd(out, PATH_MAX - 1) == NULL) return -errno;
    size = strlen(out);
    out[size++] = '/';
  }
  if (size + strlen(path) >= PATH_MAX) return -ENAMETOOLONG;
  memcpy(out + size, path, strlen(path) + 1);
  return 0;
}

static int append(struct path *path, const char *data, size_t size) {
  if (path->size + size >= PATH_MAX) return -ENAMETOOLONG;
  memcpy(path->text + path->size, data, size);
  path->size += size;
  path->text[path->size] = '\0';
  return 0;
}

static int append_variable(struct path *path, const char *name, size_t size) {
  for (char **entry = environ; entry != NULL && *entry != NULL; entry++) {
    if (strncmp(*entry, name, size) == 0 && (*entry)[size] == '=' &&
        (*entry)[size + 1] != '\0') {
      return append(path, *entry + size + 1, strlen(*entry + size + 1));
    }
  }
  return UNSET_VARIABLE;
}

/* The size of the variable's name that `text` starts with, or 0. */
static size_t name_size(const char *text) {
  static const char letters[] =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";
  return text[0] >= '0' && text[0] <= '9' ? 0 : strspn(text, letters);
}

static int append_expanded(struct path *path, const char *at) {
  int error = 0;
  while (error == 0 && *at != '\0') {
    const bool is_braced = at[0] == '$' && at[1] == '{';
    const char *name = at + 1 + is_braced;
    const size_t size = at[0] == '$' ? name_size(name) : 0;
    if (is_braced && (size == 0 || name[size] != '}')) return UNSET_VARIABLE;
    error = size != 0 ? append_variable(path, name, size) : append(path, at, 1);
    at = name + size + is_braced;
  }
  return error;
}

/* How much of an absolute path exists, in whole names. */
static size_t existing_size(const char *typed) {
  struct path path = {.size = 0};
  if (typed[0] != '/' || append(&path, typed, strcspn(typed, "\r")) != 0) {
    return 0;
  }
  while (path.text[0] != '\0' && access(path.text, F_OK) != 0) {
    *strrchr(path.text, '/') = '\0';
  }
  return strlen(path.text);
}

static int parse(const char *typed, struct path *path) {
  const size_t exact = existing_size(typed);
  const struct hitrace__text meant =
      hitrace__tidy(hitrace__text_of(typed + exact));
  struct path rest = {.size = 0};
  int error = append(path, typed, exact);
  if (error == 0) error = append(&rest, meant.data, meant.size);
  if (error != 0) return error;
  if (strpbrk(rest.text, "\r\n") != NULL) return LINE_BREAK;
  if (exact != 0) return append_expanded(path, rest.text);

  if (rest.size == 0) return -ENODATA;
  if (rest.text[0] == '"' || rest.text[0] == '\'') return STRAY_QUOTE;
  if (rest.text[0] != '~') return append_expanded(path, rest.text);
  if (rest.size > 1 && rest.text[1] != '/') return OTHERS_HOME;
  error = append_expanded(path, "$HOME");
  return error != 0 ? error : append_expanded(path, rest.text + 1);
}

int hitrace__parse_path(const char *typed, char out[PATH_MAX]) {
  const int saved_errno = errno;
  struct path path = {.size = 0};
  int error = parse(typed, &path);
  if (error == 0) error = hitrace__absolute_path(path.text, out);
  errno = saved_errno;
  return error;
}

const char *hitrace__path_error(int error) {
  switch (error) {
    case -ENODATA:
      return "it is empty";
    case UNSET_VARIABLE:
      return "its ~ or $NAME needs a variable that is not set";
    case STRAY_QUOTE:
      return "its quotes do not go around the whole path";
    case OTHERS_HOME:
      return "only ~/ is expanded, so write the whole path";
    case LINE_BREAK:
      return "it has a line break inside, so check the file's line endings";
    default:
      return strerror(-error);
  }
}

#include <errno.h>
#include <stdlib.h>

#include "core/app_event/app_event_watch.h"
#include "core/os/os.h"

enum { MAX_KEYS = 64, BUCKET_COUNT = 256 };

/* The strings follow it in one allocation. */
struct entry {
  struct entry *next;
  const char *domain;
  const char *name;
  struct hitrace__app_event_param param;
};

static struct hitrace__lock lock = HITRACE__LOCK_INIT;
static struct entry *buckets[BUCKET_COUNT];

static struct entry **bucket_of(const char *domain, const char *name) {
  size_t hash = 0;
  for (; *domain != '\0'; domain++) hash = hash * 31 + (uint8_t)*domain;
  for (; *name != '\0'; name++) hash = hash * 31 + (uint8_t)*name;
  return &buckets[hash % BUCKET_COUNT];
}

static bool is_of(const struct entry *entry, const char *domain,
                  const char *name) {
  return strcmp(entry->domain, domain) == 0 && strcmp(entry->name, name) == 0;
}

static const char *keep(char **at, const char *string) {
  char *const copy = *at;
  *at = stpcpy(copy, string) + 1;
  return copy;
}

static struct entry *new_entry(const char *domain, const char *name,
                               const struct hitrace__app_event_param *param) {
  struct entry *entry =
      malloc(sizeof *entry + strlen(domain) + 1 + strlen(name) + 1 +
             strlen(param->key) + 1 + strlen(param->json) + 1);
  if (entry == NULL) return NULL;
  char *at = (char *)(entry + 1);
  entry->domain = keep(&at, domain);
  entry->name = keep(&at, name);
  entry->param.key = keep(&at, param->key);
  entry->param.json = keep(&at, param->json);
  return entry;
}

static void free_entries(struct entry *entry) {
  while (entry != NULL) {
    struct entry *const next = entry->next;
    free(entry);
    entry = next;
  }
}

/* The link to the entry with this key, or the empty one at the bucket's end. */
static struct entry **find(const char *domain, const char *name,
                           const char *key) {
  struct entry **link = bucket_of(domain, name);
  while (*link != NULL && !(is_of(*link, domain, name) &&
                            strcmp((*link)->param.key, key) == 0)) {
    link = &(*link)->next;
  }
  return link;
}

static void visit_pair(const char *domain, const char *name,
                       void (*visit)(const struct hitrace__app_event_param *,
                                     void *),
                       void *data) {
  for (const struct entry *entry = *bucket_of(domain, name); entry != NULL;
       entry = entry->next) {
    if (is_of(entry, domain, name)) visit(&entry->param, data);
  }
}

static void count_key(const struct hitrace__app_event_param *param,
                      void *count) {
  (void)param;
  ++*(size_t *)count;
}

static void put(struct entry *entry) {
  struct entry **link = find(entry->domain, entry->name, entry->param.key);
  entry->next = *link != NULL ? (*link)->next : NULL;
  free(*link);
  *link = entry;
}

int hitrace__custom_params_set(const char *domain, const char *name,
                               const struct hitrace__app_event_param *params,
                               size_t count) {
  hitrace__lock(&lock);
  size_t key_count = 0;
  visit_pair(domain, name, count_key, &key_count);
  struct entry *fresh = NULL;
  int error = 0;
  while (count > 0 && error == 0) {
    struct entry *entry = new_entry(domain, name, &params[--count]);
    if (entry == NULL) {
      error = -ENOMEM;
      break;
    }
    entry->next = fresh;
    fresh = entry;
    key_count += *find(domain, name, entry->param.key) == NULL;
    if (key_count > MAX_KEYS) error = -E2BIG;
  }
  while (fresh != NULL && error == 0) {
    struct entry *const entry = fresh;
    fresh = entry->next;
    put(entry);
  }
  hitrace__unlock(&lock);
  free_entries(fresh);
  return error;
}

void hitrace__custom_params_visit(
    const char *domain, const char *name,
    void (*visit)(const struct hitrace__app_event_param *, void *),
    void *data) {
  hitrace__lock(&lock);
  visit_pair(domain, "", visit, data);
  visit_pair(domain, name, visit, data);
  hitrace__unlock(&lock);
}

void hitrace__custom_params_clear(void) {
  hitrace__lock(&lock);
  for (size_t index = 0; index < BUCKET_COUNT; index++) {
    free_entries(buckets[index]);
    buckets[index] = NULL;
  }
  hitrace__unlock(&lock);
}

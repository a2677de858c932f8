#include "core/base/address_table.h"

#include <stdlib.h>

#include "common/format.h"

typedef struct hitrace__address_entry entry_t;
enum { GROWTH = 4 };

static entry_t **bucket_at(struct hitrace__address_table *table, size_t index) {
  return table->buckets != NULL ? &table->buckets[index] : &table->only_bucket;
}

/* The pointer to the address's entry, or the NULL that ends its bucket. */
static entry_t **locate(struct hitrace__address_table *table,
                        const void *address) {
  entry_t **at =
      bucket_at(table, hitrace__mix((uintptr_t)address) & table->mask);
  while (*at != NULL && (*at)->address != address) at = &(*at)->next;
  return at;
}

/* Without memory the buckets just get longer. */
static void grow(struct hitrace__address_table *table) {
  const size_t size = (table->mask + 1) * GROWTH;
  entry_t **buckets = calloc(size, sizeof(void *));
  if (buckets == NULL) return;
  for (size_t index = 0; index <= table->mask; index++) {
    entry_t *entry = *bucket_at(table, index);
    while (entry != NULL) {
      entry_t *next = entry->next;
      entry_t **bucket =
          &buckets[hitrace__mix((uintptr_t)entry->address) & (size - 1)];
      entry->next = *bucket;
      *bucket = entry;
      entry = next;
    }
  }
  free(table->buckets);
  table->buckets = buckets;
  table->mask = size - 1;
}

void *hitrace__address_add(struct hitrace__address_table *table,
                           struct hitrace__address_entry *entry) {
  pthread_mutex_lock(&table->mutex);
  if (table->count > table->mask) grow(table);
  entry_t **at = locate(table, entry->address);
  entry_t *replaced = *at;
  entry->next = replaced != NULL ? replaced->next : NULL;
  *at = entry;
  if (replaced == NULL) table->count++;
  pthread_mutex_unlock(&table->mutex);
  return replaced;
}

void *hitrace__address_find(struct hitrace__address_table *table,
                            const void *address) {
  pthread_mutex_lock(&table->mutex);
  entry_t *entry = *locate(table, address);
  pthread_mutex_unlock(&table->mutex);
  return entry;
}

void *hitrace__address_remove(struct hitrace__address_table *table,
                              const void *address) {
  pthread_mutex_lock(&table->mutex);
  entry_t **at = locate(table, address);
  entry_t *entry = *at;
  if (entry != NULL) {
    *at = entry->next;
    table->count--;
  }
  pthread_mutex_unlock(&table->mutex);
  return entry;
}

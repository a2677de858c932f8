/* Finds our state from a pointer that is somebody else's. Safe from any thread.
 * Entries live inside their owner's structure, so adding one cannot fail. */
#ifndef HITRACE_CORE_ADDRESS_TABLE_H
#define HITRACE_CORE_ADDRESS_TABLE_H

#include <pthread.h>
#include <stddef.h>

struct hitrace__address_entry {
  const void *address;
  struct hitrace__address_entry *next;
};

struct hitrace__address_table {
  pthread_mutex_t mutex;
  /* NULL until the table first grows; `only_bucket` serves until then. */
  struct hitrace__address_entry **buckets;
  struct hitrace__address_entry *only_bucket;
  size_t mask;
  size_t count;
};
#define HITRACE__ADDRESS_TABLE_INIT \
  { .mutex = PTHREAD_MUTEX_INITIALIZER }

/* Returns the entry that had the same address, now removed, or NULL. */
void *hitrace__address_add(struct hitrace__address_table *table,
                           struct hitrace__address_entry *entry);

/* These return the entry, or NULL. */
void *hitrace__address_find(struct hitrace__address_table *table,
                            const void *address);
void *hitrace__address_remove(struct hitrace__address_table *table,
                              const void *address);

#endif

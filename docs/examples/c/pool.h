/* A thread pool that knows nothing of hitrace. */
#ifndef POOL_H
#define POOL_H

void pool_start(void);
void pool_submit(void (*function)(void *), void *argument);
/* Returns when every job has run. */
void pool_finish(void);

#endif

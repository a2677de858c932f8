/* What the events that a reader has missed mean for an open slice. */
#ifndef HITRACE_READER_LOSSES_H
#define HITRACE_READER_LOSSES_H

#include "reader/model/event.h"

/* For a slice that a following reader has open, in a live file. False if its
 * end can be among the events that were dropped or overwritten. */
bool hitrace__is_surely_open(const struct hitrace__slice *slice);

#endif

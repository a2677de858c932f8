/* Does what JS has asked for in the shared memory; see request_actions.h. */
#ifndef HITRACE_CORE_REQUEST_H
#define HITRACE_CORE_REQUEST_H

#include "common/text.h"

/* For a request with a numbered name, or none, and no fields. */
void hitrace__perform(void);
/* `fields` are laid out as in the file, but can be past their limits. */
void hitrace__perform_with(struct hitrace__text name,
                           struct hitrace__text fields);

#endif

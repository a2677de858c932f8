/* What we pass on fits the W3C's grammar, is made of the sender's members in
 * their order, and passes the next hop unchanged. */
#include "core/id/tracestate.h"
#include "support/fuzz.h"

#define KEY_START "abcdefghijklmnopqrstuvwxyz0123456789"

static void check_member(const char *member) {
  const size_t key = strspn(member, KEY_START "_-*/@");
  CHECK(strspn(member, KEY_START) != 0 && key <= 256 && member[key] == '=');
  const char *value = member + key + 1;
  const size_t size = strlen(value);
  CHECK(size != 0 && size <= 256 && value[size - 1] != ' ');
  for (; *value != '\0'; value++) {
    CHECK(*value >= ' ' && *value <= '~' && *value != '=');
  }
}

void fuzz(struct input input) {
  char clean[HITRACE__MAX_TRACESTATE_SIZE];
  const size_t size = hitrace__tracestate_clean(
      hitrace__text_at(input.bytes, input.size), clean);
  if (size == 0) return;
  char again[sizeof clean];
  CHECK(hitrace__tracestate_clean(hitrace__text_at(clean, size), again) ==
        size);
  CHECK(memcmp(clean, again, size) == 0);

  char *members = take_string(&(struct input){clean, size});
  CHECK(strlen(members) == size);
  size_t count = 0;
  for (char *rest = members; rest != NULL; count++) {
    const char *member = strsep(&rest, ",");
    check_member(member);
    const char *found = memmem(input.bytes, input.size, member, strlen(member));
    CHECK(found != NULL);
    take_bytes(&input, (size_t)(found - input.bytes) + strlen(member));
  }
  CHECK(count <= 32);
  free(members);
}

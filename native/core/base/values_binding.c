#include "core/base/values_binding.h"

#include "common/values.h"

const struct hitrace__values_binding hitrace__values_table = {
    .tidy = hitrace__tidy,
    .parse_switch = hitrace__parse_switch,
    .list_of = hitrace__list_of,
    .next_item = hitrace__next_item,
};

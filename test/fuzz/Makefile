# Builds each NAME_fuzz.c as $(OUT)/NAME_fuzz. run.js calls this at the top of the repository.

OUT := .cache/fuzz
SANITIZE := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
FLAGS := -std=c11 -D_GNU_SOURCE= -Inative -Inative/include -Wall -Wextra \
  -O1 -gline-tables-only -fno-omit-frame-pointer $(SANITIZE)

SOURCES := $(shell find native/common native/core native/reader native/cli test/fuzz/support \
  -name '*.c' ! -name main.c)
SHARED := $(SOURCES:%.c=$(OUT)/objects/%.o)

.SECONDARY:

# Only the product's branches guide the search.
$(OUT)/objects/native/%.o: FLAGS += -fsanitize=fuzzer-no-link

$(OUT)/objects/%.o: %.c test/fuzz/Makefile
	@mkdir -p $(@D)
	clang $(FLAGS) -MMD -MP -c $< -o $@

# From an archive, a target takes only what it uses.
$(OUT)/shared.a: $(SHARED)
	rm -f $@
	$(AR) qcs $@ $^

$(OUT)/%_fuzz: $(OUT)/objects/test/fuzz/%_fuzz.o $(OUT)/shared.a
	clang $(SANITIZE) -fsanitize=fuzzer $^ -o $@

-include $(SHARED:.o=.d) $(wildcard $(OUT)/objects/test/fuzz/*.d)

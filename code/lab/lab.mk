# poollab. Everything but main.c is also a library, so that a test can link its parts.

LAB := $(BUILD)/lib/liblab.a

TOOLS += poollab
programs: $(BUILD)/bin/poollab

$(LAB): $(call objects,$(filter-out %/main.c,$(wildcard code/lab/*.c)) code/lab/*/*.c)
	@$(archive)

$(BUILD)/bin/poollab: $(BUILD)/obj/code/lab/main.o $(LAB) $(SIMULATOR) $(CORE)
	@$(link)

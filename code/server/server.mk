# poolserve. Only its transport needs libmicrohttpd; chapters 11 and 12 and the tests
# link the rest, which is the service.

TRANSPORT := $(addprefix code/server/,main.c http.c exchange.c os.c)
SERVICE := $(call objects,$(filter-out $(TRANSPORT),$(wildcard code/server/*.c)))

$(addprefix $(BUILD)/bin/,$(filter 11-% 12-%,$(EXAMPLES))): $(SERVICE)
$(patsubst %.c,$(BUILD)/%,$(wildcard tests/chapters/1[12]-*.c tests/server/*.c)): $(SERVICE)

# "yes" or "no". `make HAVE_SERVER=no` leaves it out.
ifndef HAVE_SERVER
HAVE_SERVER := $(shell $(CC) $(CPPFLAGS) -E -include microhttpd.h -x c /dev/null \
	>/dev/null 2>&1 && echo yes || echo no)
endif

.PHONY: poolserve
programs: poolserve

ifeq ($(HAVE_SERVER),yes)
TOOLS += poolserve
poolserve: $(BUILD)/bin/poolserve
else ifneq ($(filter setup setup-dev,$(MAKECMDGOALS)),)
# Setup may install libmicrohttpd after this file is read, so a new make looks again.
poolserve:
	@$(MAKE) poolserve
else
poolserve:
	@echo "poolserve is left out: it needs libmicrohttpd (Debian: libmicrohttpd-dev)"
	@test "$$CI" != true
endif

$(BUILD)/bin/poolserve: LIBRARIES += -lmicrohttpd
$(BUILD)/bin/poolserve: $(call objects,$(TRANSPORT)) $(BUILD)/obj/page.o $(SERVICE) $(CORE)
	@$(link)

$(BUILD)/obj/page.o: code/server/page.html
	@mkdir -p $(@D)
	@{ echo 'const char server_page[] = {'; \
		od -An -v -to1 $< | sed "s/[0-7]\{3\}/'\\\\&',/g"; echo '0};'; } | \
		$(CC) $(CFLAGS) -x c -c -o $@ -

# service/ is portable, and so is the fake client that the chapters and the tests drive it
# with. poolserve drives it with http/, which needs Linux and libmicrohttpd.

SERVICE := $(call objects,code/server/service/*.c)
FAKE_SERVER := $(call objects,code/server/fake_client.c) $(SERVICE)
POOLSERVE := $(call objects,code/server/main.c code/server/log.c code/server/http/*.c)

$(addprefix $(BUILD)/bin/,$(filter 11-% 12-%,$(EXAMPLES))): $(FAKE_SERVER)
$(patsubst %.c,$(BUILD)/%,$(wildcard tests/chapters/1[12]-*.c tests/server/*.c)): $(FAKE_SERVER)

# "yes" or "no". `make HAVE_SERVER=no` leaves it out.
ifndef HAVE_SERVER
HAVE_SERVER := $(or $(and $(call has_header,sys/epoll.h),$(call has_header,microhttpd.h)),no)
endif

.PHONY: poolserve
programs: poolserve

ifeq ($(HAVE_SERVER),yes)
TOOLS += poolserve
poolserve: $(BUILD)/bin/poolserve
else
poolserve:
	@$(call left_out,HAVE_SERVER,poolserve is left out: it needs Linux and libmicrohttpd (Debian: libmicrohttpd-dev))
endif

$(BUILD)/bin/poolserve: LIBRARIES += -lmicrohttpd
$(BUILD)/bin/poolserve: $(POOLSERVE) $(BUILD)/obj/page.o $(SERVICE) $(CORE)
	@$(link)

$(BUILD)/obj/page.o: code/server/page.html
	@mkdir -p $(@D)
	@{ echo 'const char server_page[] = {'; \
		od -An -v -to1 $< | sed "s/[0-7]\{3\}/'\\\\&',/g"; echo '0};'; } | \
		$(CC) $(CFLAGS) -x c -c -o $@ -

/* Messages that a chat, a mail or a terminal has folded over several lines. A fold may
 * add or remove a space anywhere, so spaces do not count here. */
#ifndef EXPLAIN_FOLDED_H
#define EXPLAIN_FOLDED_H

#include <stdbool.h>

#define HIKARI_TIMED_OUT "Connection is not available, request timed out"

/* What follows the phrase if the text starts with it, or NULL. */
const char *after_phrase(const char *text, const char *phrase);

/* Where the phrase starts in the text, or NULL. */
const char *find_phrase(const char *text, const char *phrase);

/* The '[' before a JDK pool's state, or NULL. */
const char *find_pool_state(const char *text);

/* The number after a label that comes soon in the text, or UNKNOWN. */
long number_after(const char *text, const char *label);

/* Whether the text stops part of the way through a message. */
bool is_unfinished(const char *text);

#endif

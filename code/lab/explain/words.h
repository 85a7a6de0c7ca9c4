/* Settings as they are pasted: from a properties file, YAML, a shell or server.xml. */
#ifndef LAB_WORDS_H
#define LAB_WORDS_H

#include "spelling.h"

#include <stddef.h>

enum {
    MOST_WORDS = 100,
    WORD_SIZE = 128,
};

struct word {
    char key[WORD_SIZE], value[WORD_SIZE];
    bool is_option;   /* it was given as --key value */
    bool in_executor; /* it stood inside an <Executor> element */
};

struct words {
    struct word list[MOST_WORDS];
    char others[MOST_WORDS][WORD_SIZE]; /* the keys that are not about a pool */
    size_t count, other_count;
};

void words_add_option(struct words *words, const char *name, const char *value);

/* Finds every key=value or key: value in the text, and follows YAML's nesting. Exits if
 * a key is unknown and could be meant for a pool. */
void words_read(struct words *words, const char *text);

/* "core-size=4" or "--core 4", as the user would recognise it. */
struct quotation {
    char text[2 * WORD_SIZE + 4];
};
struct quotation word_quote(const struct word *word);

/* Exits with a message that quotes the word, unless the problem is NULL. */
void word_check(const struct word *word, const char *problem);

#endif

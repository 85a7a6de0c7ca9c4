#include "folded.h"
#include "lab/explain/model.h"
#include "lab/explain/strutil.h"

enum {
    NEAR = 200,
    MOST_DIGITS = 9,
};

static const char *const states[] = {
    "[Running, pool size =", "[Terminated, pool size =", "[Shutting down, pool size ="};

/* Moves both past all that they have in common. */
static void match(const char **text, const char **phrase)
{
    for (;; ++*text, ++*phrase) {
        *text += strspn(*text, " ");
        *phrase += strspn(*phrase, " ");
        if (!**phrase || **text != **phrase)
            return;
    }
}

const char *after_phrase(const char *text, const char *phrase)
{
    match(&text, &phrase);
    return *phrase ? NULL : text;
}

/* Whether the text has the phrase at its start, or as much of it as fits. */
static bool may_start(const char *text, const char *phrase)
{
    match(&text, &phrase);
    return !*text || !*phrase;
}

const char *find_phrase(const char *text, const char *phrase)
{
    while ((text = strchr(text, *phrase)) != NULL && !after_phrase(text, phrase))
        text++;
    return text;
}

const char *find_pool_state(const char *text)
{
    for (; (text = strchr(text, '[')) != NULL; text++)
        for (size_t i = 0; i < sizeof states / sizeof *states; i++)
            if (after_phrase(text, states[i]))
                return text;
    return NULL;
}

long number_after(const char *text, const char *label)
{
    char near[NEAR] = {0};
    const char *at = find_phrase(strncpy(near, text, sizeof near - 1), label);
    size_t digits = 0;
    long number = 0;

    if (!at)
        return UNKNOWN;
    for (at = after_phrase(at, label); *at && strchr(DIGITS " ", *at); at++)
        if (*at != ' ' && ++digits <= MOST_DIGITS)
            number = number * 10 + (*at - '0');

    /* Without its punctuation, it may have been cut short. */
    return digits > 0 && digits <= MOST_DIGITS && *at && strchr(",;)]/", *at) ? number
                                                                              : UNKNOWN;
}

bool is_unfinished(const char *text)
{
    const char *bracket = strrchr(text, '['), *parenthesis = strrchr(text, '(');
    const char *capital = strrchr(text, *HIKARI_TIMED_OUT);

    for (size_t i = 0; bracket && i < sizeof states / sizeof *states; i++)
        if (may_start(bracket, states[i]) && !strchr(bracket, ']'))
            return true;
    if (parenthesis && may_start(parenthesis, "(total=") && !strchr(parenthesis, ')'))
        return true;
    return capital && may_start(capital, HIKARI_TIMED_OUT) && !strpbrk(capital, ".)");
}

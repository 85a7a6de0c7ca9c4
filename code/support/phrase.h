/* A short string that is returned by value, for use in a printf. */
#ifndef SUPPORT_PHRASE_H
#define SUPPORT_PHRASE_H

struct phrase {
    char text[128];
};

#endif

/* A circular, doubly linked list whose links are members of its items. A list is one
 * more link, which is its own neighbour while the list is empty. (musl has no
 * <sys/queue.h>.) */
#ifndef SERVER_LIST_H
#define SERVER_LIST_H

struct link {
    struct link *previous, *next;
};

static inline void list_init(struct link *list)
{
    list->previous = list->next = list;
}

static inline void list_append(struct link *list, struct link *item)
{
    *item = (struct link){list->previous, list};
    list->previous->next = item;
    list->previous = item;
}

static inline void list_remove(struct link *item)
{
    item->previous->next = item->next;
    item->next->previous = item->previous;
}

#endif

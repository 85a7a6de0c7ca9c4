/* <semaphore.h>, for listings and exercises that teach it. On macOS, sem_init compiles
 * and then always fails, so there the same names get a mutex and a condition variable.
 */
#ifndef SUPPORT_OS_SEMAPHORE_H
#define SUPPORT_OS_SEMAPHORE_H

#include <semaphore.h>

#if defined(__APPLE__) || defined(WITHOUT_SEMAPHORES)

#include <errno.h>
#include <pthread.h>

struct os_semaphore {
    pthread_mutex_t lock;
    pthread_cond_t posted;
    unsigned count;
};

static inline int os_semaphore_init(struct os_semaphore *self, unsigned count)
{
    *self = (struct os_semaphore){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                                  count};
    return 0;
}

static inline int os_semaphore_destroy(struct os_semaphore *self)
{
    pthread_cond_destroy(&self->posted);
    pthread_mutex_destroy(&self->lock);
    return 0;
}

static inline int os_semaphore_post(struct os_semaphore *self)
{
    pthread_mutex_lock(&self->lock);
    self->count++;
    pthread_cond_signal(&self->posted);
    pthread_mutex_unlock(&self->lock);
    return 0;
}

static inline int os_semaphore_take(struct os_semaphore *self, int may_wait)
{
    pthread_mutex_lock(&self->lock);
    while (self->count == 0 && may_wait)
        pthread_cond_wait(&self->posted, &self->lock);
    unsigned taken = self->count > 0;
    self->count -= taken;
    pthread_mutex_unlock(&self->lock);
    if (taken)
        return 0;
    errno = EAGAIN;
    return -1;
}

#define sem_t struct os_semaphore
#define sem_init(semaphore, shared, count) os_semaphore_init(semaphore, count)
#define sem_destroy os_semaphore_destroy
#define sem_post os_semaphore_post
#define sem_wait(semaphore) os_semaphore_take(semaphore, 1)
#define sem_trywait(semaphore) os_semaphore_take(semaphore, 0)

#endif
#endif

#include "response.h"

#include <inttypes.h>
#include <string.h>

static struct MHD_Response *with_header(struct MHD_Response *response, const char *name,
                                        const char *value)
{
    if (!response || MHD_add_response_header(response, name, value) == MHD_YES)
        return response;
    MHD_destroy_response(response);
    return NULL;
}

struct MHD_Response *whole_response(const struct reply *reply)
{
    struct MHD_Response *response = MHD_create_response_from_buffer(
        strlen(reply->body), (void *)reply->body, MHD_RESPMEM_MUST_COPY);
    char seconds[21];

    if (reply->status == MHD_HTTP_SERVICE_UNAVAILABLE) {
        snprintf(seconds, sizeof seconds, "%" PRId64, reply->retry_after_s);
        response = with_header(response, "Retry-After", seconds);
    }
    if (reply->allow)
        response = with_header(response, "Allow", reply->allow);
    return with_header(response, "Content-Type", reply->content_type);
}

struct MHD_Response *stream_response(MHD_ContentReaderCallback reader, void *arg,
                                     size_t buffer_size)
{
    struct MHD_Response *response = MHD_create_response_from_callback(
        MHD_SIZE_UNKNOWN, buffer_size, reader, arg, NULL);

    response = with_header(response, "Content-Type", EVENT_STREAM);
    return with_header(response, "Cache-Control", "no-store");
}

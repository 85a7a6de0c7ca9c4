/* libmicrohttpd's responses, with their headers. Each is NULL if memory has run out. */
#ifndef SERVER_RESPONSE_H
#define SERVER_RESPONSE_H

#include "server/service/service.h"

#include <microhttpd.h>

struct MHD_Response *whole_response(const struct reply *reply);

/* A stream of events, whose text MHD gets by calling `reader` with `arg`. */
struct MHD_Response *stream_response(MHD_ContentReaderCallback reader, void *arg,
                                     size_t buffer_size);

#endif

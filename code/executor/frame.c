#include "internal/frame.h"

_Thread_local const struct frame *executor__frame;

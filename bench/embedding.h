// What the two hosts in the embedding benchmark share. Each defines these for its own runtime.
#pragma once

#include <stdint.h>

void open_and_close(void);
// Calls a script's `add(total, i)` for each i below `count`, checking each call's status.
int64_t add_up(int64_t count);

// Criterion's sandbox maps its arenas at 0x200000000000 plus `rand_r` times 2^24, and TSan allows
// only a small part of that range. TSan's builds link this, which keeps them from 0x550000000000.
#include <stdlib.h>

__attribute__((visibility("default"))) int rand_r(unsigned *seed)
{
    return 0x350000 + (int)(++*seed % 0x4000);
}

// Arrays, structs and variadic arguments.
#include "tests/natives/natives.h"

#include <stdarg.h>

typedef struct Point {
    double x, y;
} Point;

typedef struct Mixed {
    int32_t id;
    float weight;
    double value;
} Mixed;

typedef struct Big {
    int64_t a, b, c;
    char name[8];
} Big;

int64_t nat_sum_bytes(const uint8_t *bytes, int64_t count)
{
    int64_t sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += bytes[i];
    return sum;
}

Point nat_point_add(Point a, Point b)
{
    return (Point){a.x + b.x, a.y + b.y};
}

void nat_point_fill(Point *point)
{
    *point = (Point){3, 4};
}

Mixed nat_mixed_scale(Mixed mixed, int factor)
{
    return (Mixed){mixed.id * factor, mixed.weight * factor, mixed.value * factor};
}

Big nat_big_bump(Big big)
{
    big.a++;
    big.b++;
    big.c++;
    big.name[0] = 'X';
    return big;
}

double nat_sum_doubles(int count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    double sum = 0;
    while (count-- > 0)
        sum += va_arg(arguments, double);
    va_end(arguments);
    return sum;
}

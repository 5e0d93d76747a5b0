// The C library's mathematical functions, and the few that need wider arithmetic.
#include "vm/base/base.h"

#include <math.h>

#define UNARY_FUNCTIONS(X)                                                                  \
    X(exp)                                                                                  \
    X(exp2) X(exp10) X(expm1) X(log) X(log2) X(log10) X(log1p) X(logb) X(sin) X(cos) X(tan) \
        X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh)

// Defines a native whose result is `expression` of its Float64 arguments x, y and z.
#define FORMULA(name, expression)                              \
    static bool native_##name(VmThread *thread, VmSlot *slots) \
    {                                                          \
        (void)thread;                                          \
        slots[0].f = (expression);                             \
        return true;                                           \
    }
#define x (slots[0].f)
#define y (slots[1].f)
#define z (slots[2].f)

static const long double PI = 3.14159265358979323846264338327950288L;

// The angle is reduced before it is multiplied by π, so whole quarter turns give exact results.
static double sine_of_turns(double angle, double half_turn, int quarters)
{
    int quotient;
    long double radians = remquo(angle, half_turn / 2, &quotient) * PI / half_turn;
    int quadrant = (quotient + quarters) & 3;
    double result = (double)(quadrant & 1 ? cosl(radians) : sinl(radians));
    if (result == 0)
        return quarters ? 0 : copysign(0, angle);
    return quadrant & 2 ? -result : result;
}

static double modulo_turn(double angle)
{
    long double reduced = atan2l(sinl(angle), cosl(angle));
    return (double)(reduced < 0 ? reduced + 2 * PI : reduced);
}

#define X(name) FORMULA(name, name(x))
UNARY_FUNCTIONS(X)
#undef X
FORMULA(cbrt, (double)cbrtl(x)) // The double version misses the roots of some perfect cubes.
FORMULA(power, pow(x, y))
FORMULA(remainder, fmod(x, y))
FORMULA(angle, atan2(x, y))
FORMULA(hypotenuse, hypot(x, y))
FORMULA(scale, scalbln(x, (long)fmax(fmin(y, 1e6), -1e6)))
FORMULA(fused_multiply_add, fma(x, y, z))
FORMULA(sine_of_turns, sine_of_turns(x, y, (int)z))
FORMULA(modulo_turn, modulo_turn(x))

// The modulus is not zero.
static bool power_modulo(VmThread *thread, VmSlot *slots)
{
    (void)thread;
    uint64_t base = slots[0].u, modulus = slots[2].u, result = 1 % modulus;
    for (uint64_t exponent = slots[1].u; exponent; exponent >>= 1) {
        if (exponent & 1)
            result = (uint64_t)((__uint128_t)result * base % modulus);
        base = (uint64_t)((__uint128_t)base * base % modulus);
    }
    slots[0].u = result;
    return true;
}

#define X(name) {#name, native_##name},
const VmNative vm_math_natives[] = {
    UNARY_FUNCTIONS(X) X(cbrt) X(power) X(remainder) X(angle) X(hypotenuse) X(scale)
        X(fused_multiply_add) X(sine_of_turns) X(modulo_turn){"power_modulo", power_modulo},
    {NULL, NULL},
};

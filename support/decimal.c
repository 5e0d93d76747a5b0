// A host may have set any locale, so no decimal point is handed to or taken from the C library.
#include "support/decimal.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t format_decimal(char *out, uint64_t magnitude, bool negative)
{
    size_t length = negative + 1;
    for (uint64_t rest = magnitude; rest >= 10; rest /= 10)
        length++;
    out[0] = '-';
    char *digit = out + length;
    do
        *--digit = (char)('0' + magnitude % 10);
    while (magnitude /= 10);
    return length;
}

static __uint128_t power_of_ten(int exponent)
{
    __uint128_t power = 1;
    for (int i = 0; i < exponent; i++)
        power *= 10;
    return power;
}

size_t format_fixed(char *out, double value, int places)
{
    int exponent;
    uint64_t mantissa = (uint64_t)ldexp(frexp(value, &exponent), DBL_MANT_DIG);
    int shift = DBL_MANT_DIG - exponent;
    if (places < 1 || places > 12 || shift < 1 || shift > 126)
        return 0;
    uint64_t scale = (uint64_t)power_of_ten(places);
    // Adding just under a half, and the last digit's parity, rounds a tie to even.
    __uint128_t scaled = (__uint128_t)mantissa * scale, half = (__uint128_t)1 << (shift - 1);
    __uint128_t digits = (scaled + half - 1 + (scaled >> shift & 1)) >> shift;
    size_t whole = format_decimal(out, (uint64_t)(digits / scale), false);
    size_t length = whole + format_decimal(out + whole, scale + (uint64_t)(digits % scale), false);
    out[whole] = '.'; // In place of the 1 that kept the leading zeros.
    return length;
}

// The number `digits` × 10^`exponent`.
typedef struct Decimal {
    uint64_t digits;
    int exponent;
} Decimal;

static Decimal rounded_to(double value, int count)
{
    char text[LONGEST_NUMBER + 8], *at = text;
    snprintf(text, sizeof text, "%.*e", count - 1, value);
    Decimal decimal = {0};
    for (; *at != 'e'; at++)
        if (*at >= '0' && *at <= '9')
            decimal.digits = 10 * decimal.digits + (uint64_t)(*at - '0');
    decimal.exponent = (int)strtol(at + 1, NULL, 10) - (count - 1);
    return decimal;
}

static bool reads_back(Decimal decimal, double value, bool is_single)
{
    char text[2 * LONGEST_NUMBER];
    size_t length = format_decimal(text, decimal.digits, false);
    text[length++] = 'e';
    length += format_decimal(text + length, (uint64_t)abs(decimal.exponent), decimal.exponent < 0);
    text[length] = '\0';
    return (is_single ? (double)strtof(text, NULL) : strtod(text, NULL)) == value;
}

// The shortest digits of `mantissa` × 2^-`shift`, in exact arithmetic on `places` decimal places.
// Digits are dropped for as long as some number remains that is nearer to it than to its
// neighbours.
static Decimal shortest_exactly(uint64_t mantissa, int shift, int places)
{
    __uint128_t scale = power_of_ten(places);
    __uint128_t scaled = scale * mantissa * 4, unit = (__uint128_t)4 << shift;
    uint64_t high = (uint64_t)((scaled + 2 * scale) >> (shift + 2));
    uint64_t low =
        (uint64_t)((scaled - (mantissa & (mantissa - 1) ? 2 : 1) * scale) >> (shift + 2));
    for (; high / 10 > low / 10; high /= 10, low /= 10, places--)
        unit *= 10;
    uint64_t digits = (uint64_t)(scaled / unit);
    digits += 2 * (scaled - digits * unit) + digits % 2 > unit;
    return (Decimal){digits > low ? digits : low + 1, -places};
}

// The fewest digits that read back as `value`, which is positive. They may end in zeros.
static Decimal shortest(double value, bool is_single)
{
    // Everyday magnitudes fit in 128 bits at 18 digits. The others are found by trial.
    int exponent, precision = is_single ? FLT_MANT_DIG : DBL_MANT_DIG;
    double fraction = frexp(value, &exponent);
    if (exponent >= -13 && exponent <= precision)
        return shortest_exactly((uint64_t)ldexp(fraction, precision), precision - exponent,
                                18 - (int)ceil(exponent * log10(2)));
    // A normal float tells apart all numbers of 6 or 15 digits, so fewer need not be tried.
    int count = is_single ? (isnormal((float)value) ? 6 : 1) : isnormal(value) ? 15 : 1;
    for (;; count++) {
        Decimal decimal = rounded_to(value, count);
        if (count == 17 || reads_back(decimal, value, is_single))
            return decimal;
        // Above a power of two the floats are twice as far apart as below it, so the next decimal
        // up may fit where the nearest does not.
        decimal.digits++;
        if (fraction == 0.5 && reads_back(decimal, value, is_single))
            return decimal;
    }
}

static Decimal without_last_zeros(Decimal decimal)
{
    for (; decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;
    return decimal;
}

size_t format_float(char *out, double value, bool is_single, bool compact)
{
    if (isnan(value))
        return (size_t)(stpcpy(out, "NaN") - out);
    char *at = stpcpy(out, signbit(value) ? "-" : "");
    if (isinf(value) || value == 0)
        return (size_t)(stpcpy(at, value == 0 ? "0.0" : "Inf") - out);

    Decimal decimal = without_last_zeros(shortest(fabs(value), is_single));
    if (compact && decimal.digits > 999999)
        decimal = without_last_zeros(rounded_to(fabs(value), 6));
    char digits[LONGEST_NUMBER];
    int count = (int)format_decimal(digits, decimal.digits, false);
    int magnitude = count + decimal.exponent - 1;
    bool scientific = magnitude < -4 || magnitude > 5;

    // Positions count from the first digit, and those outside the digits are zeros.
    int point = scientific ? 1 : magnitude + 1;
    for (int i = point > 0 ? 0 : point - 1; i < count || i <= point; i++) {
        if (i == point)
            *at++ = '.';
        *at++ = i >= 0 && i < count ? digits[i] : '0';
    }
    if (scientific) {
        *at++ = 'e';
        at += format_decimal(at, (uint64_t)abs(magnitude), magnitude < 0);
    }
    return (size_t)(at - out);
}

// Numbers in decimal, as Julia prints them. Each function gives the length that it wrote.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LONGEST_NUMBER = 32 };
size_t format_decimal(char *out, uint64_t magnitude, bool negative);
// As `%.*f`, for a value with no sign. Gives 0 if the value or the number of places is too large.
size_t format_fixed(char *out, double value, int places);
size_t format_float(char *out, double value, bool is_single, bool compact);

// Printf's formatting. Text, integers and everyday `%f` are laid out here. Other floats need libc.
//
// An argument that is not yet of the type that its conversion wants goes through the library, so
// any call here that takes an argument is a safepoint. The format and the arguments stay rooted.
#include "support/decimal.h"
#include "vm/base/base.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum { LARGEST_WIDTH = 1 << 20, LONGEST_WHOLE_PART = 320 };

typedef struct Formatter {
    VmThread *thread;
    const char *next; // In the format, which ends with a NUL.
    void *arguments;  // A tuple.
    int used;
    char *out;
    size_t length, capacity;
} Formatter;

typedef struct Conversion {
    bool left, zeros, alternate;
    char sign, letter;    // The sign of a positive number, or 0.
    int width, precision; // -1 for no precision.
} Conversion;

static bool invalid(const Formatter *formatter, const char *message)
{
    return vm_raise_message(formatter->thread, "ArgumentError", "%s", message);
}

// Gives room for `count` more bytes, or NULL.
static char *extend(Formatter *formatter, size_t count)
{
    if (formatter->length + count >= formatter->capacity) {
        size_t capacity = 2 * (formatter->length + count) + 64;
        char *out = realloc(formatter->out, capacity);
        if (!out) {
            vm_allocation_failed(formatter->thread);
            return NULL;
        }
        formatter->out = out;
        formatter->capacity = capacity;
    }
    formatter->length += count;
    return formatter->out + formatter->length - count;
}

// Writes `prefix`, zeros and `text`, among the spaces that fill the conversion's width.
static bool write_field(Formatter *formatter, const Conversion *conversion, const char *prefix,
                        int zeros, VmText text, size_t columns)
{
    size_t prefix_length = strlen(prefix), used = prefix_length + zeros + columns;
    size_t spaces = (size_t)conversion->width > used ? conversion->width - used : 0;
    if (conversion->zeros && !conversion->left) {
        zeros += (int)spaces;
        spaces = 0;
    }
    size_t total = spaces + prefix_length + zeros + text.length;
    char *out = extend(formatter, total);
    if (!out)
        return false;
    memset(out, ' ', total);
    out = mempcpy(out + (conversion->left ? 0 : spaces), prefix, prefix_length);
    memcpy((char *)memset(out, '0', zeros) + zeros, text.bytes, text.length);
    return true;
}

static void *next_argument(Formatter *formatter)
{
    if (formatter->used < vm_type_of(formatter->arguments)->field_count)
        return vm_get_field(formatter->thread, formatter->arguments, formatter->used++);
    invalid(formatter, "the format needs more arguments");
    return NULL;
}

// Gives the argument as a `type`, by way of the library's function `converter` if need be.
static void *converted(Formatter *formatter, void *argument, VmType *type, const char *converter)
{
    if (!argument || vm_type_of(argument) == type)
        return argument;
    return formatter->thread->vm->above.call_library(formatter->thread, converter, &argument, 1);
}

static bool write_text(Formatter *formatter, Conversion conversion, void *argument)
{
    VmType *string = formatter->thread->vm->types.string;
    const VmString *text =
        conversion.letter == 'c' ? converted(formatter, argument, NULL, "_first_character")
        : conversion.alternate   ? converted(formatter, argument, NULL, "_repr_string")
                                 : converted(formatter, argument, string, "_plain_string");
    if (!text)
        return false;
    size_t length = conversion.width || conversion.precision >= 0 ? 0 : (size_t)text->length;
    size_t columns = 0;
    while (length < (size_t)text->length) {
        int32_t point;
        long size = utf8proc_iterate((const uint8_t *)text->bytes + length,
                                     text->length - (long)length, &point);
        size_t width = size > 0 ? utf8proc_charwidth(point) : 1;
        if (conversion.precision >= 0 && columns + width > (size_t)conversion.precision)
            break;
        columns += width;
        length += size > 0 ? size : 1;
    }
    // As in Julia, text that was cut counts as filling the precision.
    columns = length < (size_t)text->length ? (size_t)conversion.precision : columns;
    conversion.zeros = false;
    return write_field(formatter, &conversion, "", 0, (VmText){text->bytes, length}, columns);
}

static bool write_float(Formatter *formatter, Conversion conversion, void *argument)
{
    const double *boxed =
        converted(formatter, argument, formatter->thread->vm->types.float64, "Float64");
    if (!boxed)
        return false;
    double value = *boxed;
    char sign[] = {signbit(value) && !isnan(value) ? '-' : conversion.sign, 0};
    if (!isfinite(value)) {
        conversion.zeros = false;
        return write_field(formatter, &conversion, sign, 0,
                           (VmText){isnan(value) ? "NaN" : "Inf", 3}, 3);
    }
    char few[LONGEST_NUMBER];
    size_t length =
        conversion.letter != 'f'
            ? 0
            : format_fixed(few, fabs(value), conversion.precision < 0 ? 6 : conversion.precision);
    if (length)
        return write_field(formatter, &conversion, sign, 0, (VmText){few, length}, length);
    char format[] = {'%', conversion.alternate ? '#' : '-', '.', '*', conversion.letter, 0};
    size_t room = LONGEST_WHOLE_PART + MAX(conversion.precision, 6);
    char *digits = malloc(room);
    if (!digits)
        return vm_allocation_failed(formatter->thread);
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), hosts = uselocale(plain);
    length = (size_t)snprintf(digits, room, format, conversion.precision, fabs(value));
    freelocale(uselocale(hosts));
    bool written = write_field(formatter, &conversion, sign, 0, (VmText){digits, length}, length);
    free(digits);
    return written;
}

static bool write_integer(Formatter *formatter, Conversion conversion, void *argument)
{
    const VmRuntime *vm = formatter->thread->vm;
    VmType *type = vm_type_of(argument);
    if (type == vm->types.float64 || type == vm->types.float32) {
        conversion.letter = 'f';
        conversion.precision = 0;
        return write_float(formatter, conversion, argument);
    }
    bool is_unsigned = type == vm->types.uint64 || type->family == vm->types.raw_pointer->family;
    const int64_t *boxed =
        is_unsigned ? argument : converted(formatter, argument, vm->types.int64, "Int64");
    if (!boxed)
        return false;
    bool negative = !is_unsigned && *boxed < 0;
    char letter = conversion.letter, digits[24], *end = digits + sizeof digits, *first = end;
    unsigned base = letter == 'o' ? 8 : strchr("xXp", letter) ? 16 : 10;
    for (uint64_t rest = negative ? -(uint64_t)*boxed : (uint64_t)*boxed; rest || first == end;
         rest /= base)
        *--first = (letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[rest % base];

    char prefix[4] = {negative ? '-' : conversion.sign};
    if (letter == 'p' || (conversion.alternate && base != 10))
        memcpy(prefix + strlen(prefix), base == 8 ? "0" : letter == 'X' ? "0X" : "0x", 2);
    int length = (int)(end - first), fewest = letter == 'p' ? 16 : conversion.precision;
    conversion.zeros &= fewest < 0;
    return write_field(formatter, &conversion, prefix, MAX(fewest - length, 0),
                       (VmText){first, length}, length);
}

static bool read_number(Formatter *formatter, int *number)
{
    int64_t value = 0;
    if (*formatter->next == '*') {
        formatter->next++;
        const int64_t *boxed = converted(formatter, next_argument(formatter),
                                         formatter->thread->vm->types.int64, "Int64");
        if (!boxed)
            return false;
        value = *boxed;
    } else {
        while (*formatter->next >= '0' && *formatter->next <= '9' && value <= LARGEST_WIDTH)
            value = 10 * value + *formatter->next++ - '0';
    }
    *number = (int)value;
    return (value >= -LARGEST_WIDTH && value <= LARGEST_WIDTH) ||
           invalid(formatter, "a width or precision in the format is too large");
}

static bool read_conversion(Formatter *formatter, Conversion *conversion)
{
    *conversion = (Conversion){.precision = -1};
    for (; *formatter->next && strchr("-+ 0#", *formatter->next); formatter->next++) {
        char flag = *formatter->next;
        conversion->left |= flag == '-';
        conversion->zeros |= flag == '0';
        conversion->alternate |= flag == '#';
        if (flag == '+' || (flag == ' ' && !conversion->sign))
            conversion->sign = flag;
    }
    if (!read_number(formatter, &conversion->width))
        return false;
    conversion->left |= conversion->width < 0;
    conversion->width = abs(conversion->width);
    if (*formatter->next == '.') {
        formatter->next++;
        if (!read_number(formatter, &conversion->precision))
            return false;
    }
    formatter->next += strspn(formatter->next, "hlLjzt");
    conversion->letter = *formatter->next++;
    return (conversion->letter && strchr("%scdiuxXopfFeEgGaA", conversion->letter)) ||
           invalid(formatter, "a `%` in the format begins no valid conversion");
}

static bool write_conversion(Formatter *formatter)
{
    Conversion conversion;
    if (!read_conversion(formatter, &conversion))
        return false;
    if (conversion.letter == '%')
        return write_field(formatter, &(Conversion){0}, "%", 0, (VmText){"", 0}, 0);
    void *argument = next_argument(formatter);
    if (!argument)
        return false;
    return strchr("sc", conversion.letter)        ? write_text(formatter, conversion, argument)
           : strchr("diuxXop", conversion.letter) ? write_integer(formatter, conversion, argument)
                                                  : write_float(formatter, conversion, argument);
}

// (format::String, boxed tuple of arguments) -> String
static bool format(VmThread *thread, VmSlot *slots)
{
    const VmString *text = slots[0].p;
    const char *end = text->bytes + text->length;
    Formatter formatter = {thread, text->bytes, slots[1].p};
    bool ok = true;
    while (ok && formatter.next < end) {
        const char *percent = memchr(formatter.next, '%', end - formatter.next);
        VmText plain = {formatter.next, (percent ? percent : end) - formatter.next};
        formatter.next += plain.length + 1;
        ok = write_field(&formatter, &(Conversion){0}, "", 0, plain, 0) &&
             (!percent || write_conversion(&formatter));
    }
    if (ok && formatter.used < vm_type_of(formatter.arguments)->field_count)
        ok = invalid(&formatter, "the format needs fewer arguments");
    VmString *result = ok ? vm_new_string(thread, formatter.out, formatter.length) : NULL;
    free(formatter.out);
    return vm_return(slots, result);
}

const VmNative vm_printf_natives[] = {{"format", format}, {NULL, NULL}};

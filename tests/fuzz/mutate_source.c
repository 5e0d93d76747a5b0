// Mutates source text by whole operands. Most changes of single bytes end in the parser, while
// these tend to parse, and so reach the lowerer and the specialiser.
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t capacity);

// What an operand becomes. `A` stands for itself, and `B` for any operand of the same text.
// clang-format off
static const char *const rewrites[] = {
    "B", "B", "B", "B", "A, B", "A; B", "(A)", "()", "(A,)", "(; A)", "(A; B)", "A...", "A=B",
    "(A = B)", "(A += B)", "(A .= B)", "(A, B = B)", "A::B", "::A", "A{B}", "A{}", "A{<:B}", "A<:B",
    "A(B)", "B(A)", "A()", "A.(B)", "A(; B)", "A[B]", "A[]", "A[end]", "[A]", "[A; B]", "A.B", "A:B",
    "(A where B)", "(A where {})", "(A -> B)", "(A && B)", "(A ? B : A)", "(A .< B < A)", "A^2", "-A",
    "$A", ":A", "\"$(A)\"", "(A for B in B if B)", "[A for B in B]", "(A() = B)", "(B(A) = A)",
    "(function A end)", "(B() do A; B end)", "(let A; B end)", "(let; A end)", "(begin end)",
    "(for B in B; A end)", "(for outer A in B end)", "(while B; A; break end)", "(return A)",
    "(try A catch B; B end)", "(try A finally B end)", "(continue)", "(local A)", "(global A)",
    "(const A = B)", "(struct A; B end)", "(mutable struct A{B}; B(B) = new(B) end)",
    "(abstract type A end)", "@.(A)", "@show(A)", "@assert(A, B)", "@inline(A)", "@isdefined(A)",
    "@kwdef(A)", "@enum(A, B)", "@NamedTuple{A}", "Threads.@spawn(A)", "Threads.@threads(A)",
    "GC.@preserve(B, A)", "@ccall(A(B::B)::B)", "ccall(A, B, (B,), B)", "@cfunction(A, B, (B,))",
    "0", "-1", "0xff", "1.5", "typemin(Int)", "'c'", "\"s\"", "true", "nothing", "_", "Int", "Any",
    "Union{}", "Union{A,B}", "Tuple{A}", "Tuple", "Vararg{A}", "Vararg", "NTuple{A,B}", "Type{A}",
    "NamedTuple{A,B}", "Vector{A}", "Ptr{A}", "Ref(A)", "Val(A)", "Any[A][1]", "typeof(A)",
    "sizeof(A)", "fieldnames(A)", "fieldtype(A, B)", "getfield(A, B)", "setfield!(A, B, B)",
    "isdefined(A, B)", "reinterpret(A, B)", "supertype(A)", "typejoin(A, B)", "(A isa B)",
    "(A === B)",
};
// clang-format on

typedef struct Span {
    const char *start, *end;
} Span;

static int is_word(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

// A word, and half of the time the brackets that follow it.
static Span any_operand(Span text, unsigned *seed)
{
    const char *start = text.start + rand_r(seed) % (text.end - text.start);
    while (start > text.start && is_word(start[-1]))
        start--;
    while (start < text.end && !is_word(*start))
        start++;
    const char *end = start;
    while (end < text.end && is_word(*end))
        end++;
    for (int depth = 0, wanted = rand_r(seed) % 2; wanted && end < text.end; end++) {
        depth += *end == '(' || *end == '[' || *end == '{';
        if (!depth)
            break;
        depth -= *end == ')' || *end == ']' || *end == '}';
    }
    return (Span){start, end};
}

static void put(FILE *out, Span span)
{
    fwrite(span.start, 1, span.end - span.start, out);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t capacity, unsigned seed)
{
    if (!length || rand_r(&seed) % 4 == 0)
        return LLVMFuzzerMutate(bytes, length, capacity);
    Span text = {(char *)bytes, (char *)bytes + length}, chosen = any_operand(text, &seed);
    char *mutant;
    FILE *out = open_memstream(&mutant, &length);
    put(out, (Span){text.start, chosen.start});
    const char *rewrite = rewrites[rand_r(&seed) % (sizeof rewrites / sizeof *rewrites)];
    for (; *rewrite; rewrite++) {
        bool stands_in = (*rewrite == 'A' || *rewrite == 'B') && !is_word(rewrite[1]);
        if (stands_in)
            put(out, *rewrite == 'A' ? chosen : any_operand(text, &seed));
        else
            fputc(*rewrite, out);
    }
    put(out, (Span){chosen.end, text.end});
    fclose(out);
    length = length < capacity ? length : capacity;
    memcpy(bytes, mutant, length);
    free(mutant);
    return length;
}

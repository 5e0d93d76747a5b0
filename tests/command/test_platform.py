"""What the C library and the calling convention demand, in the cases that seldom come up."""

import platform
import unittest

from support import CommandTest

CALLEES = """
#include <stdarg.h>
typedef struct { float x; } One;
float second(int unused, ...) {
    va_list rest;
    va_start(rest, unused);
    va_arg(rest, One);
    return va_arg(rest, One).x;
}
#ifdef __x86_64__
__asm__(".globl vector_count; vector_count: movzbl %al, %eax; ret");
#endif
"""


class Platform(CommandTest):
    def with_library(self, text, *options):
        self.save("callees.c", CALLEES)
        self.expect(self.execute("cc", "-shared", "-fPIC", "callees.c", "-o", "libcallees.so"), 0)
        return self.script(f'const callees = "./libcallees.so"\n{text}', *options)

    @unittest.skipUnless(platform.machine() == "x86_64", "%al is x86-64's")
    def test_a_variadic_callee_is_told_how_many_vector_registers_there_are(self):
        text = "f(x) = @ccall callees.vector_count(x::Int; x::Int)::Cint; print(f.([77, 99]))"
        self.expect(self.with_library(text), 0, "Int32[0, 0]")

    def test_a_variadic_struct_of_one_float_is_not_widened(self):
        text = """struct One; x::Cfloat; end
        print(@ccall callees.second(0::Cint; One(1)::One, One(2.5)::One)::Cfloat)"""
        self.expect(self.with_library(text), 0, "2.5")
        self.expect(self.with_library(text, "--unoptimized"), 0, "2.5")

    def test_a_library_that_is_not_loaded_yet(self):
        done = self.with_library("using Libdl; dlopen(callees, RTLD_NOLOAD)")
        self.expect(done, 1, "", "it is not loaded")

    def test_the_path_of_no_library(self):
        self.expect(self.script("using Libdl; dlpath(C_NULL)"), 1, "", "ArgumentError")

// Comes before every file of a fuzzer. A parser that opens a file gets the fuzzer's input or a
// fixed script, so a path inside the input never reaches the file system.
#pragma once

#include <stdint.h>
#include <stdio.h>

#define FUZZ_INPUT "input"
#define fopen fuzz_open

FILE *fuzz_open(const char *path, const char *mode);
// Each fuzzer defines it. The same bytes are the file FUZZ_INPUT.
void fuzz(const char *bytes, size_t length);

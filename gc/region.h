// Manual safe regions, and the state assertion.
//
// A region is a declared state. Each foreign call inside it really runs safe; between calls the
// thread is really unsafe, since an interpreter cannot run while the collector scans its slots.
// Entering a region empties the thread's windows, which keeps the assertion off the fast path.
#pragma once

#include "gc/thread.h"

void gc_begin_region(GcThread *thread, const GcPlace *place);
void gc_end_region(GcThread *thread);

// Trips the assertion if the thread is safe or in a manual region, and returns false if its handler
// returns. `work` is a noun phrase, such as "a throw of UndefVarError".
bool gc_assert_unsafe(GcThread *thread, const char *work);

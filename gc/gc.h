// The collector and its safepoint protocol, as the layers above use them.
//
// Read in this order: thread.h, protocol.h and protocol.c, wait.c, block.h, allocate.c, barrier.h,
// collect.c, mark.c.
#pragma once

#include "gc/allocate.h"
#include "gc/barrier.h"
#include "gc/collect.h"
#include "gc/events.h"
#include "gc/finalize.h"
#include "gc/heap.h"
#include "gc/layout.h"
#include "gc/protocol.h"
#include "gc/region.h"
#include "gc/thread.h"
#include "gc/wait.h"

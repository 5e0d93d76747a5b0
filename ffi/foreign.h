// Calls into C, and callbacks out of it.
#pragma once

#include "vm/vm.h"

extern const VmLayer foreign_layer;

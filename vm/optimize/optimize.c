// The table through which the specialiser reaches the optimiser.
#include "vm/optimize/optimize.h"

const VmOptimizer vm_optimizer = {
    .call = guess_call,
    .prefers_guessing = guess_would_be_boxed,
    .prefers_dispatch = guess_prefers_dispatch,
    .loop_over = guess_loop_over,
    .merge_types = guess_merge_types,
    .gather_feedback = feedback_prepare,
    .copy_blocks = ir_copy_blocks,
    .fuse = ir_fuse,
};

// The specialiser: it runs a method once, on types in place of values, and writes down as IR
// whatever it cannot do yet. So inference, constant folding, inlining and the choice of
// instructions are all one walk over the core tree. A loop is walked again until its types settle.
//
// A function that returns a NULL Value has ended the current block: control does not go on.
#pragma once

#include "vm/specialize/extension.h"
#include "vm/specialize/ir.h"
#include "vm/specialize/method.h"
#include "vm/specialize/specialize.h"

typedef enum ValueForm {
    FORM_SCALAR, // In `reg`.
    FORM_BOXED,  // An object in `reg`. A value of an inline type never has this form.
    FORM_FIELDS, // An immutable struct or a tuple, as its `parts`. A singleton needs no register.
    FORM_UNION,  // `reg` holds the id of one of the type's members, and `parts` has one for each.
} ValueForm;

// What is known of a value. It never changes.
struct Value {
    VmType *type;
    ValueForm form;
    IrRegister reg;
    int count;
    struct Value **parts;
    IrRegister box;         // The object that it was read from, if any. It saves boxing it again.
    VmType *likely;         // A guess at the exact type of a boxed value, or NULL.
    VmType *unlikely;       // A guess that it has just failed.
    struct Value *original; // The same value, before a test narrowed its type.
    // This Bool is true exactly if `subject` is a `tested`; or exactly if it is not, if `negated`.
    struct Value *subject;
    VmType *tested;
    bool negated;
};

typedef LIST_OF(IrRegister) Registers;

typedef struct Local {
    Value *value;   // NULL if it surely has none.
    Value *defined; // A Bool, or NULL if that is known.
} Local;

// One activation of a lambda: the one being specialised, or one inlined into it.
typedef struct Frame {
    const CoreLambda *lambda;
    VmType *signature;
    Local *locals;           // One more than the lambda has, for the state of a `for` loop.
    LIST_OF(Local *) copies; // Of `locals`. Those past `copies_in_use` are free.
    int copies_in_use;
    int line, column;
    const VmPlace *place; // Of the line and column, once it has been needed.
    struct Frame *caller;
    struct Scope *scopes;
    const Core *last_label;  // No variable is read after it.
    Registers held_for_call; // What is held steady for the foreign call that is being built.
} Frame;

struct Builder {
    VmRuntime *vm;
    Arena *arena;
    Ir ir;
    VmCode *code;
    IrBlock *block, *handler, *preheader;
    Frame *frame;      // NULL in an adapter, outside the method that it calls.
    int cost;          // Roughly, the instructions so far.
    int hopeless_cost; // Past it, the method being inlined is abandoned, and will be called.
    bool is_abandoned;
    int inlined;                      // How many methods so far.
    int dynamic_calls, guessed_calls; // So far. Each of the second falls back on one of the first.
    bool is_folding;
    int wants_guesses;         // It is evaluating what a loop will run over.
    int guesses, inlines_only; // How deep it is in guessed code, and in code built on a hunch.
    // What a top-level statement has defined so far cannot be known until it runs.
    LIST_OF(const char *) redefined;
    bool has_new_methods;
};

// Where several paths meet.
typedef struct Join {
    Frame *frame;   // Whose variables may differ between the paths, or NULL.
    VmType *type;   // If set, the result has this type, in its usual form.
    bool is_unused; // The result is `nothing`, whatever the paths give.
    IrBlock *handler, *preheader;
    LIST_OF(struct Edge {
        IrBlock *block;
        Value *value;
        Local *locals;
    })
    edges;
} Join;

// Variables that have registers of their own, because a loop or a `try` changes them.
typedef struct Carried {
    int count;
    struct CarriedVariable {
        int variable, widenings;
        VmType *type;
        bool may_be_undefined;
        Local home;
    } * variables;
    bool is_too_narrow; // A value did not fit. The types have been widened for another walk.
} Carried;

// The open constructs of a frame, innermost first.
typedef struct Scope {
    const Core *core;
    Join *join;       // Of a label.
    Carried *carried; // Of a `try`.
    struct Scope *outer;
} Scope;

typedef struct LocalsMark {
    Local *locals;
    int copies, exits;
} LocalsMark;

typedef struct Checkpoint {
    IrBlock *block;
    int instructions, blocks, cost, dynamic_calls, guessed_calls;
} Checkpoint;

// A call. `arguments` begins with the callee.
typedef struct Site {
    Value **arguments;
    int count;
    Value *keywords;
    int split; // The argument that is being split.
} Site;

// instruction.c
IrBlock *build_block(Builder *builder);
void build_enter(Builder *builder, IrBlock *block);
// The result stays valid until the next instruction.
IrInstruction *build(Builder *builder, IrInstruction instruction);
IrRegister build_result(Builder *builder, VmScalar scalar, IrInstruction instruction);
IrRegister build_operation(Builder *builder, VmOpcode opcode, VmScalar scalar, IrRegister b,
                           IrRegister c);
IrRegister build_word(Builder *builder, int64_t value);
IrRegister build_equals(Builder *builder, IrRegister reg, int64_t value);
// Builds one such instruction for each reference in `value`.
void build_for_references(Builder *builder, VmOpcode opcode, const Value *value);
void build_jump(Builder *builder, IrBlock *to);
void build_start(Builder *builder, IrBlock *block); // Jumps to the block, and enters it.
// The first enters the true side and gives the false one. The second does the opposite.
IrBlock *build_branch(Builder *builder, IrRegister condition);
IrBlock *build_branch_unless(Builder *builder, IrRegister condition);
Value *build_end(Builder *builder, IrInstruction last);
Value *build_unreachable(Builder *builder);
// Tells an observer, if there is one. A NULL `place` stands for the current one.
void build_event(Builder *builder, GcEventKind kind, IrRegister subject, const VmPlace *place);
void build_switch_point(Builder *builder, IrRegister subject); // Before an access that may race.
// Completes a CALL, CALL_DYNAMIC or CALL_NATIVE. `boxed` says that the result is one reference.
Value *build_outgoing(Builder *builder, IrInstruction call, Registers arguments, VmType *result,
                      bool boxed);
Value *build_error(Builder *builder, const char *type, Value **arguments, int count);
Checkpoint build_checkpoint(const Builder *builder);
void build_rollback(Builder *builder, Checkpoint checkpoint);

// value.c
Value *value_new(Builder *builder, Value value);
Value *value_in(Builder *builder, VmType *type, IrRegister reg); // A scalar or a reference.
Value *value_of_bool(Builder *builder, bool truth);
Value *value_of_name(Builder *builder, const char *name);
Value *value_of_nothing(Builder *builder);
VmType *value_tuple_type(Builder *builder, Value **elements, int count);
Value *value_tuple(Builder *builder, Value **elements, int count);
bool value_is_constant(const Builder *builder, const Value *value);
void *value_object(Builder *builder, Value *value);             // NULL if it is no constant.
bool value_is_text(const Builder *builder, const Value *value); // A String or a Symbol.
ValueForm value_form_of(VmRuntime *vm, VmType *type);
Value *value_fresh(Builder *builder, VmType *type, bool boxed, Registers *registers);
Value *value_around(Builder *builder, VmType *type, IrRegister reg); // It is stored as one leaf.
Value *value_load(Builder *builder, VmType *type, IrRegister address, int64_t offset);
Value *value_is_set(Builder *builder, IrRegister address, int64_t offset); // The reference there.
void value_store(Builder *builder, VmType *type, Registers stored, IrRegister address,
                 int64_t offset, IrRegister owner);
Value *value_named_tuple(Builder *builder, const char **names, Value **values, int count);

// convert.c
// Appends the registers that hold `value` as a `type`, in its usual form; zeros for a NULL value.
void value_flatten(Builder *builder, Value *value, VmType *type, Registers *out);
Registers value_stored(Builder *builder, Value *value, VmType *type); // As a field of that type.
IrRegister value_box(Builder *builder, Value *value);
IrRegister value_allocate(Builder *builder, Value *contents); // A NULL part stays undefined.
Value *value_test(Builder *builder, Value *value, VmType *type);
Value *value_not(Builder *builder, Value *truth);
Value *value_assume(Builder *builder, Value *value, VmType *type);
// Runs `each` for each member of `cases` that `value` may be, and joins the results as `result`.
// With no `each`, the results are the members themselves.
Value *value_split(Builder *builder, Value *value, VmType *cases, VmType *result,
                   Value *(*each)(Builder *builder, Value *member, void *data), void *data);
IrRegister build_cut_to_size(Builder *builder, VmScalar scalar, IrRegister reg);
IrRegister build_integer_cast(Builder *builder, VmScalar to, VmScalar from, IrRegister reg);
IrRegister build_reinterpretation(Builder *builder, VmScalar to, VmScalar from, IrRegister reg);

// join.c
Join join_open(Builder *builder, Frame *frame);
void join_add(Builder *builder, Join *join, Value *value); // Ends the path. NULL is ignored.
Value *join_close(Builder *builder, Join *join);
Local *locals_copy(Builder *builder, Frame *frame);
// Around a statement, so that a long function needs only as many copies as one statement does.
LocalsMark locals_mark(const Frame *frame);
void locals_release(Frame *frame, LocalsMark mark);
Carried carried_by(Builder *builder, const Core *core, bool with_state);
void carried_open(Builder *builder, Carried *carried);
void carried_store(Builder *builder, Carried *carried, int only); // `only` is a variable, or -1.
void carried_read(Builder *builder, const Carried *carried);

// evaluate.c
// `arguments` begins with the callee. `keywords` may be NULL.
Value *evaluate_lambda(Builder *builder, const CoreLambda *lambda, VmType *signature,
                       VmType **statics, Value **arguments, int count, Value *keywords);
Value *evaluate(Builder *builder, const Core *core, bool is_used);
void evaluate_assignment(Builder *builder, int variable, Value *value);
Value *evaluate_library_name(Builder *builder, const char *name);

// control.c
Value *evaluate_if(Builder *builder, const Core *core, bool is_used);
Value *evaluate_label(Builder *builder, const Core *core, bool is_used);
Value *evaluate_exit(Builder *builder, const Core *core);
Value *evaluate_loop(Builder *builder, const Core *core);
Value *evaluate_for(Builder *builder, const Core *core);
void evaluate_loop_over(Builder *builder, const Core *core, Value *iterable, Join *end);
Value *evaluate_try(Builder *builder, const Core *core, bool is_used);

// call.c. `arguments` begins with the callee.
Value *call_value(Builder *builder, Value **arguments, int count, Value *keywords);
VmMatch *call_match(Builder *builder, VmType *signature, bool with_keywords);
Value *call_later(Builder *builder, Call call); // Once the arguments' types are exact.
Value *call_with_constant(Builder *builder, Call call,
                          int index);              // Once that one is known; -1 for all.
Value *call_mismatch(Builder *builder, Call call); // A MethodError.
Value *call_dynamically(Builder *builder, Site site);
bool runs_once(const Builder *builder); // It is top-level code, outside any loop.
void depend_on(Builder *builder, VmDependents *dependents);

// specialize.c. NULL if that would never end, or needs more of the C stack than is left.
VmCode *specialize_method(Builder *builder, const VmMatch *match, VmType *signature,
                          VmType *keywords);
void specialize_again(VmRuntime *vm, VmCode *code); // With the guesses that it can make by now.

// What vm/optimize/ adds. None of it changes what a program computes, and all is left out under
// --unoptimized. Its headers say more.
typedef struct VmOptimizer {
    // Guesses, at types that inference cannot know.
    Value *(*call)(Builder *builder, Site site);
    bool (*prefers_guessing)(const Builder *builder, Site site);
    bool (*prefers_dispatch)(const Builder *builder, Checkpoint start, Site site,
                             const Value *result);
    void (*loop_over)(Builder *builder, const Core *core, Value *iterable, Join *end);
    VmType *(*merge_types)(Builder *builder, VmType *a, VmType *b);
    void (*gather_feedback)(const Builder *builder, Site site, VmDynamicCall *call);
    // Fewer dispatches.
    void (*copy_blocks)(Ir *ir);
    void (*fuse)(Ir *ir);
} VmOptimizer;

// Raises errors. Nothing jumps: a failure is set here and returned as false.
#include "vm/object/object.h"
#include "vm/object/runtime.h"

#include <stdarg.h>
#include <string.h>

enum { LONGEST_MESSAGE = 1024 };

bool vm_halt(VmThread *thread, VmStatus reason)
{
    VmRuntime *vm = thread->vm;
    VmStatus earlier = VM_OK;
    if (atomic_compare_exchange_strong(&vm->halt, &earlier, reason)) {
        if (vm->options.halted)
            vm->options.halted(vm->options.data, thread, reason);
        gc_enter_safe(&thread->gc);
        vm->above.stop_threads(thread);
        gc_leave_safe(&thread->gc);
    }
    thread->failure = earlier == VM_OK ? reason : earlier;
    return false;
}

bool vm_may_work(VmThread *thread, const char *work)
{
    if (!thread->gc.region || gc_assert_unsafe(&thread->gc, work))
        return true;
    gc_end_region(&thread->gc);
    return vm_halt(thread, VM_ASSERTION);
}

static bool may_throw(VmThread *thread, const char *type, const char *detail)
{
    if (!thread->gc.region)
        return true;
    char work[2 * LONGEST_MESSAGE];
    snprintf(work, sizeof work, detail ? "a throw of %s (%s)" : "a throw of %s", type, detail);
    return vm_may_work(thread, work);
}

bool vm_rethrow(VmThread *thread, void *error)
{
    if (!may_throw(thread, vm_type_of(error)->family->name, NULL))
        return false;
    if (error != thread->caught)
        thread->trace_length = 0;
    thread->error = error;
    thread->failure = VM_ERROR;
    return false;
}

bool vm_throw(VmThread *thread, void *error)
{
    thread->trace_length = 0;
    return vm_rethrow(thread, error);
}

// An error with no fields needs neither memory nor stack, which may be just what has run out.
bool vm_raise(VmThread *thread, const char *type, void *const *arguments, int count)
{
    VmRuntime *vm = thread->vm;
    if (!may_throw(thread, type, NULL))
        return false;
    void *error;
    if (count) {
        error = vm->above.call_library(thread, type, arguments, count);
    } else {
        vm_lock_compiler(thread);
        error = vm_lay_out(vm, vm->above.library_binding(vm, vm_name(vm, type))->value)->instance;
        vm_unlock_compiler(thread);
    }
    return error && vm_throw(thread, error);
}

bool vm_raise_message(VmThread *thread, const char *type, const char *format, ...)
{
    char message[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    void *text =
        may_throw(thread, type, message) ? vm_new_string(thread, message, strlen(message)) : NULL;
    return text && vm_raise(thread, type, &text, 1);
}

bool vm_raise_undefined(VmThread *thread, const char *name)
{
    char detail[LONGEST_MESSAGE / 2];
    snprintf(detail, sizeof detail, "`%s` not defined", name);
    return may_throw(thread, "UndefVarError", detail) &&
           vm_raise(thread, "UndefVarError", &(void *){vm_symbol_of(name)}, 1);
}

bool vm_raise_bounds(VmThread *thread, void *object, int64_t index)
{
    void *boxed = may_throw(thread, "BoundsError", NULL)
                      ? vm_box(thread, thread->vm->types.int64, &index)
                      : NULL;
    return boxed && vm_raise(thread, "_bounds_error", (void *[]){object, boxed}, 2);
}

bool vm_allocation_failed(VmThread *thread)
{
    if (!thread->gc.region)
        return vm_raise(thread, "OutOfMemoryError", NULL, 0);
    gc_end_region(&thread->gc);
    return vm_halt(thread, VM_ASSERTION);
}

bool vm_refuse(VmThread *thread, const char *format, ...)
{
    char message[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const GcPlace *at = gc_locate_user(&thread->gc);
    VmRuntime *vm = thread->vm;
    vm_lock_compiler(thread);
    if (vm->halt == VM_OK)
        vm->refusal =
            at ? arena_format(&vm->arena, "%s:%d:%d: %s", at->file, at->line, at->column, message)
               : arena_format(&vm->arena, "%s", message);
    vm_unlock_compiler(thread);
    return vm_halt(thread, VM_REFUSED);
}

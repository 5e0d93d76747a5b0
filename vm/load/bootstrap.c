// The types that exist before any of the library is loaded.
#include "vm/load/internal.h"

static const VmFamily abstract = {.is_abstract = true}, boxed = {.is_boxed = true};

static void publish(VmRuntime *vm, const char *name, void *value)
{
    vm_define_constant(vm, vm_library_binding(vm, vm_name(vm, name)), value);
}

static VmType *generic(VmRuntime *vm, const char *name, VmType **variables, int count,
                       VmType *supertype, VmFamily traits)
{
    traits.in_library = true;
    VmType *type =
        vm_new_family(vm, vm_name(vm, name), variables, count, supertype, traits)->wrapper;
    publish(vm, name, type);
    return type;
}

static VmType *simple(VmRuntime *vm, const char *name, VmType *supertype, VmFamily traits)
{
    return generic(vm, name, NULL, 0, supertype, traits);
}

static VmType *scalar(VmRuntime *vm, const char *name, VmType *supertype, VmScalar kind)
{
    return vm_lay_out(vm,
                      simple(vm, name, supertype, (VmFamily){.is_scalar = true, .scalar = kind}));
}

static VmType *variable(VmRuntime *vm, const char *name, VmType *upper)
{
    return vm_variable_type(vm, vm_name(vm, name), vm->types.bottom, upper);
}

static VmFamily one_mutable_field(VmRuntime *vm, const char *name)
{
    return (VmFamily){
        .is_mutable = true,
        .field_count = 1,
        .field_types = &vm->types.any,
        .field_names = arena_copy(&vm->arena, &(const char *){vm_name(vm, name)}, sizeof name),
    };
}

// Every type is an instance of DataType and every name an instance of Symbol, so these three are
// made first and completed afterwards.
static void define_the_knot(VmRuntime *vm)
{
    VmType *types[3];
    const char *names[] = {"DataType", "Any", "Symbol"};
    for (int i = 0; i < 3; i++) {
        VmFamily traits = i == 1 ? abstract : boxed;
        traits.in_library = true;
        types[i] = vm_new_family(vm, names[i], NULL, 0, i == 2 ? types[1] : NULL, traits)->wrapper;
        vm->types.data_type = types[0];
    }
    ((VmType **)types[0])[-1] = types[0];
    vm->types.any = types[0]->supertype = types[0]->family->supertype = types[1];
    vm->types.symbol = types[2];
    for (int i = 0; i < 3; i++) {
        types[i]->family->name = vm_name(vm, names[i]);
        publish(vm, names[i], types[i]);
    }
}

static void define_kinds(VmRuntime *vm)
{
    VmType *any = vm->types.any;
    VmType *kinds[] = {
        vm->types.data_type,
        vm->types.union_type = simple(vm, "Union", any, boxed),
        vm->types.union_all = simple(vm, "UnionAll", any, boxed),
        vm->types.type_variable = simple(vm, "TypeVar", any, boxed),
        vm->types.vararg = simple(vm, "Vararg", any, boxed),
    };
    for (size_t i = 0; i < sizeof kinds / sizeof(VmType *); i++) {
        kinds[i]->is_kind = true;
        kinds[i]->is_exact = false;
    }
    vm->types.bottom = vm_union_type(vm, NULL, 0);
}

static void define_numbers(VmRuntime *vm)
{
    VmType *real = simple(vm, "Real", simple(vm, "Number", vm->types.any, abstract), abstract);
    VmType *integer = simple(vm, "Integer", real, abstract);
    VmType *with_sign = simple(vm, "Signed", integer, abstract);
    VmType *without_sign = simple(vm, "Unsigned", integer, abstract);
    VmType *floating = simple(vm, "AbstractFloat", real, abstract);
    vm->types.boolean = scalar(vm, "Bool", integer, VM_UINT8);
    vm->types.int8 = scalar(vm, "Int8", with_sign, VM_INT8);
    vm->types.int16 = scalar(vm, "Int16", with_sign, VM_INT16);
    vm->types.int32 = scalar(vm, "Int32", with_sign, VM_INT32);
    vm->types.int64 = scalar(vm, "Int64", with_sign, VM_INT64);
    vm->types.uint8 = scalar(vm, "UInt8", without_sign, VM_UINT8);
    vm->types.uint16 = scalar(vm, "UInt16", without_sign, VM_UINT16);
    vm->types.uint32 = scalar(vm, "UInt32", without_sign, VM_UINT32);
    vm->types.uint64 = scalar(vm, "UInt64", without_sign, VM_UINT64);
    vm->types.float32 = scalar(vm, "Float32", floating, VM_FLOAT32);
    vm->types.float64 = scalar(vm, "Float64", floating, VM_FLOAT64);
}

static void define_containers(VmRuntime *vm)
{
    VmType *any = vm->types.any, *element = variable(vm, "T", any);
    vm->types.type = generic(vm, "Type", &element, 1, any, abstract);
    vm->type_family = vm->types.type->body->family;

    VmType *anything = vm_vararg_type(vm, any, NULL);
    vm->tuple_family =
        vm_new_family(vm, vm_name(vm, "Tuple"), NULL, 0, any, (VmFamily){.in_library = true});
    vm->types.tuple = vm->tuple_family->wrapper = vm_tuple_type(vm, &anything, 1);
    publish(vm, "Tuple", vm->types.tuple);
    VmType *names_and_types[] = {variable(vm, "names", any), variable(vm, "T", vm->types.tuple)};

    vm->named_tuple_family =
        vm_without_where(generic(vm, "NamedTuple", names_and_types, 2, any, (VmFamily){0}))->family;
    vm->types.reference = generic(vm, "Ref", &element, 1, any, abstract);
    vm->types.pointer = generic(vm, "Ptr", &element, 1, vm->types.reference->body,
                                (VmFamily){.is_scalar = true, .scalar = VM_UINT64});

    VmType *shape[] = {element, variable(vm, "N", any)};
    VmType *array = generic(vm, "AbstractArray", shape, 2, any, abstract);
    array = generic(vm, "DenseArray", shape, 2, vm_without_where(array), abstract);
    vm->types.array =
        generic(vm, "Array", shape, 2, vm_without_where(array), one_mutable_field(vm, "#buffer"));
    vm->array_family = vm_without_where(vm->types.array)->family;
    VmFamily opaque = {.is_mutable = true};
    vm->buffer_family = generic(vm, "_Buffer", &element, 1, any, opaque)->body->family;
    vm->types.box = vm_lay_out(vm, simple(vm, "_Box", any, one_mutable_field(vm, "contents")));
    VmFamily wrapper = one_mutable_field(vm, "contents");
    wrapper.is_mutable = false;
    vm->types.boxed = vm_lay_out(vm, simple(vm, "_Boxed", any, wrapper));

    static const uint32_t owner = offsetof(VmBuffer, owner);
    vm->types.view = vm_lay_out(vm, simple(vm, "_BufferView", any, opaque));
    vm->types.view->layout.references = &owner;
    vm->types.view->layout.reference_count = 1;
    vm->types.view->layout.inner_pointer = offsetof(VmBuffer, data);
    vm->types.view->layout.inner_base = offsetof(VmBuffer, owner);
}

void vm_define_core_types(VmRuntime *vm)
{
    define_the_knot(vm);
    define_kinds(vm);
    define_numbers(vm);
    define_containers(vm);
    VmType *any = vm->types.any;
    vm->types.function = simple(vm, "Function", any, abstract);
    vm->types.character = scalar(vm, "Char", simple(vm, "AbstractChar", any, abstract), VM_UINT32);
    vm->types.string = simple(vm, "String", simple(vm, "AbstractString", any, abstract), boxed);
    vm->types.nothing = vm_lay_out(vm, simple(vm, "Nothing", any, (VmFamily){0}));
    vm->types.raw_pointer =
        vm_lay_out(vm, vm_apply_type(vm, vm->types.pointer, &vm->types.nothing, 1));
    vm->nothing = vm->types.nothing->instance;
    publish(vm, "nothing", vm->nothing);
    for (uint8_t truth = 0; truth < 2; truth++)
        vm->booleans[truth] = vm_box_permanent(vm, vm->types.boolean, &truth);
    vm->empty_buffer = vm_allocate_permanent(vm, vm->types.view, sizeof(VmBuffer));
    vm->empty_buffer->data = (char *)(vm->empty_buffer + 1);
}

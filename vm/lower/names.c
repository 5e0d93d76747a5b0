// Global names: the program's own, the library's, and the modules that lead to them.
//
// The library has no modules, only dotted names. A program sees one of its names unqualified only
// where Julia would, so whatever runs here also runs there.
#include "support/text.h"
#include "vm/lower/lowering.h"

// The first ones need no `using`.
static const char *const modules[] = {
    "Base",      "Core", "GC",     "Threads", "Iterators", "Libc",    "Sys",   "Main",
    "Broadcast", "Test", "Printf", "Libdl",   "CUDA",      "Checked", "Order", NULL};
enum { ALWAYS_VISIBLE = 9 };

typedef struct Declared {
    const char *name;
    int statement; // The first one that assigns it as a variable, counted from 1; else 0.
} Declared;

static bool declares(const void *declared, const void *name)
{
    return ((const Declared *)declared)->name == name;
}

static const Declared *find_declared(const Lowering *l, const char *name)
{
    return table_find(&l->declared, hash_mix(0, (uintptr_t)name), declares, name);
}

void vm_declare_global(Lowering *l, const char *name, bool is_variable)
{
    void **place =
        table_entry(&l->scratch, &l->declared, hash_mix(0, (uintptr_t)name), declares, name);
    if (!*place)
        *place = arena_copy(&l->scratch, &(Declared){name, 0}, sizeof(Declared));
    Declared *declared = *place;
    if (is_variable && !declared->statement)
        declared->statement = l->statement;
}

static bool program_declares(const Lowering *l, const char *name)
{
    return find_declared(l, name) || l->front_end->program_has(l->front_end->data, name);
}

bool vm_is_global_variable(Lowering *l, const char *name)
{
    const Declared *declared = find_declared(l, name);
    return (declared && declared->statement && declared->statement <= l->statement) ||
           (l->source->interactive && l->front_end->program_has(l->front_end->data, name));
}

static bool belongs_to_library(const Lowering *l, const Syntax *name)
{
    return l->source->in_library || name->context;
}

static bool library_knows(Lowering *l, const char *name)
{
    return vm_find_builtin_macro(name) || l->front_end->library_has(l->front_end->data, name);
}

static const char *join(Lowering *l, const char *module, const char *name)
{
    return arena_format(&l->scratch, "%s.%s", module, name);
}

// Drops the modules that only lead to another, as in `Base.Threads.nthreads`.
static const char *canonical(Lowering *l, const char *path)
{
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1)
        if (strncmp(path, "Base.", 5) && strncmp(path, "Core.", 5) &&
            strncmp(path, "Checked.", 8) && strncmp(path, "Order.", 6) &&
            strncmp(path, "Broadcast.", 10) && strncmp(path, "Libc.Libdl", 10))
            break;
    return vm_syntax_intern(&l->syntax, path);
}

static bool is_module(const char *path)
{
    return word_index(path, modules) >= 0 || IS_ONE_OF(path, "CUDA.Driver", "CUDA.AS");
}

static bool is_private(const char *path)
{
    const char *last = strrchr(path, '.');
    last = last ? last + 1 : path;
    last += *last == '@';
    return last[0] == '_' && last[1] != '_';
}

static const VmImport *find_import(const Lowering *l, const char *name)
{
    for (int i = l->front_end->imports.count - 1; i >= 0; i--)
        if (l->front_end->imports.items[i].name == name)
            return &l->front_end->imports.items[i];
    return NULL;
}

static void add_import(Lowering *l, const char *name, const char *path, bool extensible)
{
    VmImport import = {name ? vm_syntax_intern(&l->syntax, name) : NULL, path, extensible};
    LIST_PUSH(l->front_end->arena, l->front_end->imports, import);
}

void vm_import(Lowering *l, const Syntax *import)
{
    for (int i = 0; i < import->count; i++) {
        const Syntax *item = import->children[i];
        const char *written = import->name ? join(l, import->name, item->name) : item->name;
        const char *root = arena_format(&l->scratch, "%.*s", (int)strcspn(written, "."), written);
        const char *path = canonical(l, written), *dot = strrchr(written, '.');
        const char *last = dot ? dot + 1 : written;
        if (word_index(root, modules) < 0)
            vm_refuse_construct(l, item, arena_format(&l->scratch, "packages such as `%s`", root),
                                "`using` takes Base.Threads, Test, Printf, Libdl and CUDA");
        else if (!is_module(path) && (is_private(path) || !library_knows(l, path)))
            vm_refuse_name(l, item, path);
        add_import(l, last, path, import->kind == SYNTAX_IMPORT);
        if (is_module(path) && import->kind == SYNTAX_USING && !import->name)
            add_import(l, NULL, path, false);
    }
}

const char *vm_imported_name(const VmFrontEnd *front_end, const char *path)
{
    for (int i = 0; i < front_end->imports.count; i++) {
        const VmImport *import = &front_end->imports.items[i];
        size_t length = strlen(import->path);
        if (import->name && vm_same_text(import->path, path))
            return import->name;
        if (!import->name && !strncmp(import->path, path, length) && path[length] == '.' &&
            vm_julia_exports(path))
            return path + length + 1;
    }
    return NULL;
}

// Gives the name in Julia's library that a program means by this one, or NULL.
static const char *visible_name(Lowering *l, const char *name)
{
    const VmImport *import = find_import(l, name);
    if (import || vm_julia_exports(name))
        return import ? import->path : name;
    for (int i = 0; i < l->front_end->imports.count; i++) {
        import = &l->front_end->imports.items[i];
        if (import->name)
            continue;
        const char *path = vm_syntax_intern(&l->syntax, join(l, import->path, name));
        bool is_ours = starts_with(path, "CUDA.");
        if (is_ours ? is_module(path) || vm_is_refused_name(l, path) ||
                          (!is_private(path) && library_knows(l, path))
                    : vm_julia_exports(path))
            return path;
    }
    return NULL;
}

// Gives the module that a name stands for, or NULL.
static const char *module_path(Lowering *l, const char *name, bool in_library)
{
    if ((*name < 'A' || *name > 'Z') && (in_library || !find_import(l, name)))
        return NULL;
    int number = word_index(name, modules);
    if (number >= 0 && (in_library || number < ALWAYS_VISIBLE))
        return name;
    const char *path = in_library ? NULL : visible_name(l, name);
    return path && is_module(path) ? path : NULL;
}

const char *vm_macro_name(Lowering *l, const Syntax *call)
{
    bool in_library = belongs_to_library(l, call);
    const char *name = call->name, *dot = strchr(name, '.');
    if (dot) {
        const char *root = l->syntax.intern(l->syntax.data, name, (size_t)(dot - name));
        const char *module = module_path(l, root, in_library);
        name = module ? canonical(l, join(l, module, dot + 1)) : NULL;
    } else if (!in_library) {
        name = visible_name(l, name);
    }
    if (name && library_knows(l, name) && (in_library || !is_private(name)))
        return name;

    for (int i = 0; !name && modules[i]; i++) {
        const char *path = dot ? call->name : join(l, modules[i], call->name);
        if (starts_with(path, modules[i]) && library_knows(l, vm_syntax_intern(&l->syntax, path)))
            vm_syntax_fail(&l->syntax, call, "`%s` is not defined here\ninstead: %s %s%s`",
                           call->name, i < ALWAYS_VISIBLE ? "write" : "first write `using",
                           i < ALWAYS_VISIBLE ? "`" : "", i < ALWAYS_VISIBLE ? path : modules[i]);
    }
    vm_refuse_name(l, call, name ? name : call->name);
    return NULL;
}

// Gives the dotted name that a chain of fields spells if it starts at a module, or NULL.
static const char *spelt_name(Lowering *l, const Syntax *syntax)
{
    if (syntax->kind == SYNTAX_FIELD) {
        const char *prefix = spelt_name(l, syntax->children[0]);
        return prefix ? canonical(l, join(l, prefix, syntax->name)) : NULL;
    }
    if (syntax->kind != SYNTAX_NAME)
        return NULL;
    bool in_library = belongs_to_library(l, syntax);
    const char *path = module_path(l, syntax->name, in_library);
    bool hidden =
        path && (vm_find_local(l, syntax) || (!in_library && program_declares(l, syntax->name)));
    return hidden ? NULL : path;
}

// A module is no value here, so `const Driver = CUDA.Driver` counts as an import.
bool vm_alias_module(Lowering *l, const Syntax *constant)
{
    const Syntax *assignment = constant->children[0];
    if (l->source->in_library || assignment->kind != SYNTAX_ASSIGN ||
        assignment->children[0]->kind != SYNTAX_NAME)
        return false;
    const char *path = spelt_name(l, assignment->children[1]);
    if (path && is_module(path))
        add_import(l, assignment->children[0]->name, path, false);
    return path && is_module(path);
}

const char *vm_qualified_name(Lowering *l, const Syntax *field)
{
    const char *name = spelt_name(l, field);
    if (!name)
        return NULL;
    const Syntax *root = field;
    while (root->kind == SYNTAX_FIELD) {
        root = root->children[0];
        if (root->kind == SYNTAX_FIELD && library_knows(l, spelt_name(l, root)))
            return NULL;
    }
    bool allowed = belongs_to_library(l, root) || (library_knows(l, name) && !is_private(name));
    if (!allowed)
        vm_refuse_name(l, field, name);
    return name;
}

// Julia lets a program add constructors to the library's types without importing them.
const char *vm_extended_name(Lowering *l, const Syntax *name)
{
    if (belongs_to_library(l, name))
        return name->name;
    const VmImport *import = find_import(l, name->name);
    if (import && import->extensible)
        return import->path;
    if (name->name[0] < 'A' || name->name[0] > 'Z' || program_declares(l, name->name))
        return NULL;
    const char *visible = visible_name(l, name->name);
    return visible && library_knows(l, visible) ? visible : NULL;
}

bool vm_means_library(Lowering *l, const Syntax *syntax, const char *name)
{
    if (syntax->kind == SYNTAX_FIELD)
        return vm_same_text(syntax->name, name) && spelt_name(l, syntax) == syntax->name;
    return vm_syntax_is_name(syntax, name) && !vm_find_local(l, syntax) &&
           (belongs_to_library(l, syntax) || !program_declares(l, syntax->name));
}

Core *vm_lower_global(Lowering *l, const Syntax *name)
{
    Core *global = vm_core(l, CORE_GLOBAL, 0, NULL);
    if (belongs_to_library(l, name)) {
        global->library_name = name->name;
        return global;
    }
    global->name = name->name;
    const char *visible = visible_name(l, name->name);
    if (visible && library_knows(l, visible))
        global->library_name = visible;
    else if (visible)
        PUSH(l, l->missing, (Missing){name, visible, l->source});
    return global;
}

// This comes last, because a `global` statement anywhere may yet declare the name.
void vm_refuse_missing_names(Lowering *l)
{
    for (int i = 0; i < l->missing.count && !l->syntax.error.message; i++) {
        const Missing *missing = &l->missing.items[i];
        if (program_declares(l, missing->at->name))
            continue;
        l->syntax.source = l->source = missing->source;
        vm_refuse_name(l, missing->at, missing->library_name);
    }
}

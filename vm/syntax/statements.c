// Blocks, and the constructs that start with a keyword.
//
// Between a keyword and its `end`, newlines separate statements whatever brackets lie outside.
#include "vm/syntax/parser.h"

static Syntax *parse_block(Parser *parser)
{
    Syntax *block = vm_syntax_leaf(parser->builder, SYNTAX_BLOCK, &parser->token.syntax);
    for (;;) {
        skip_separators(parser);
        if (at_closer(parser))
            return block;
        Syntax *statement = vm_parse_statement(parser);
        // A string with a statement directly after it is a docstring.
        if (vm_syntax_is_string(statement) && !at_closer(parser) && parser->token.kind != '"')
            continue;
        add(parser, block, statement);
        if (!at_closer(parser))
            vm_parser_unexpected(parser, "the end of the statement", NULL);
    }
}

static unsigned open_block(Parser *parser)
{
    unsigned outer = parser->mode;
    parser->mode = 0;
    return outer;
}

static Syntax *close_block(Parser *parser, Syntax *construct, unsigned outer)
{
    parser->mode = outer;
    if (!accept_keyword(parser, "end"))
        vm_parser_unexpected(parser, "`end`", construct);
    return construct;
}

Syntax *vm_parse_iteration(Parser *parser)
{
    Syntax *iteration = vm_syntax_leaf(parser->builder, SYNTAX_ITERATION, &parser->token.syntax);
    do {
        skip_newlines(parser);
        Syntax *target = vm_parse_operators(parser, PRECEDENCE_COMPARISON + 1);
        if (vm_syntax_is_name(target, "outer") && parser->token.kind == TOKEN_NAME &&
            !parser->token.precedence) {
            target = take(parser, SYNTAX_NAME);
            target->flags |= SYNTAX_OUTER;
        }
        if (parser->token.kind != '=' && !at_word(parser, TOKEN_NAME, "in") &&
            !at_operator(parser, "∈"))
            vm_parser_unexpected(parser, "`in`", NULL);
        vm_lexer_advance(parser);
        skip_newlines(parser);
        Syntax *items = vm_parse_operators(parser, PRECEDENCE_PAIR);
        add(parser, iteration, VM_SYNTAX(parser->builder, SYNTAX_ASSIGN, target, target, items));
    } while (accept(parser, ','));
    return iteration;
}

// Reads `a, b` up to the end of the line.
static Syntax *parse_line_of_items(Parser *parser, SyntaxKind kind)
{
    Syntax *list = vm_syntax_leaf(parser->builder, kind, &parser->token.syntax);
    while (!at_closer(parser)) {
        add(parser, list, vm_parse_expression(parser));
        if (!accept(parser, ','))
            break;
        skip_newlines(parser);
    }
    return list;
}

Syntax *vm_parse_do(Parser *parser)
{
    unsigned outer = open_block(parser);
    Syntax *function = take(parser, SYNTAX_FUNCTION);
    add(parser, function, parse_line_of_items(parser, SYNTAX_TUPLE));
    add(parser, function, parse_block(parser));
    return close_block(parser, function, outer);
}

// A chain of `elseif` is read as a list and nested afterwards, so its length costs no stack.
static void parse_if(Parser *parser, Syntax *first)
{
    LIST_OF(Syntax *) chain = {0};
    for (Syntax *branch = first;; branch = take(parser, SYNTAX_IF)) {
        add(parser, branch, vm_parse_operators(parser, PRECEDENCE_PAIR));
        if (parser->token.kind == '=')
            vm_parser_fail(parser, &parser->token.syntax, "`=` assigns; `==` compares");
        add(parser, branch, parse_block(parser));
        LIST_PUSH(parser->builder->arena, chain, branch);
        if (!at_keyword(parser, "elseif"))
            break;
    }
    bool has_else = accept_keyword(parser, "else");
    if (has_else && at_keyword(parser, "if"))
        vm_parser_fail(parser, &parser->token.syntax, "`else if` is written `elseif`");
    Syntax *otherwise = has_else ? parse_block(parser) : absent(parser);
    for (int i = chain.count - 1; i >= 0; otherwise = chain.items[i--])
        add(parser, chain.items[i], otherwise);
}

static void parse_try(Parser *parser, Syntax *try)
{
    add(parser, try, parse_block(parser));
    bool catches = accept_keyword(parser, "catch");
    add(parser, try,
        catches && parser->token.kind == TOKEN_NAME ? take(parser, SYNTAX_NAME) : absent(parser));
    add(parser, try, catches ? parse_block(parser) : absent(parser));
    add(parser, try,
        catches && accept_keyword(parser, "else") ? parse_block(parser) : absent(parser));
    bool finishes = accept_keyword(parser, "finally");
    add(parser, try, finishes ? parse_block(parser) : absent(parser));
    if (!catches && !finishes)
        vm_parser_unexpected(parser, "`catch` or `finally`", try);
}

static void parse_function(Parser *parser, Syntax *function)
{
    Syntax *head;
    if (parser->token.kind == '(') {
        // These parentheses hold an anonymous function's parameters, or else the callee.
        head = vm_syntax_leaf(parser->builder, SYNTAX_TUPLE, function);
        vm_parse_list(parser, head, ')');
        if (head->count == 1 && at_adjacent(parser, '('))
            head = head->children[0];
    } else {
        if (parser->token.kind != TOKEN_NAME && parser->token.kind != TOKEN_OPERATOR)
            vm_parser_unexpected(parser, "the function's name", NULL);
        head = take(parser, SYNTAX_NAME);
    }
    Syntax *signature = vm_parse_signature_from(parser, head);
    add(parser, function, signature);
    Syntax *body = parse_block(parser);
    SyntaxKind shape = vm_syntax_signature_call(signature)->kind;
    bool declares = signature->kind == SYNTAX_NAME || signature->kind == SYNTAX_FIELD;
    if (declares ? body->count > 0 : shape != SYNTAX_CALL && shape != SYNTAX_TUPLE)
        vm_parser_fail(parser, signature, "a list of parameters must follow the name directly");
    add(parser, function, declares ? absent(parser) : body);
}

static Syntax *parse_import_path(Parser *parser)
{
    Syntax *path = vm_syntax_leaf(parser->builder, SYNTAX_NAME, &parser->token.syntax);
    const char *text = "";
    do {
        // The lexer reads the end of `Base.+` as one dotted operator.
        if (at_operator(parser, ":") && *text)
            vm_lexer_advance(parser);
        bool parenthesized = accept(parser, '(');
        bool is_macro = accept(parser, '@');
        while (parser->token.kind == '.' || at_operator(parser, "..")) {
            vm_syntax_refuse(parser->builder, path, "`module`", "use `include` and plain names");
            vm_lexer_advance(parser);
        }
        if (parser->token.kind != TOKEN_NAME && parser->token.kind != TOKEN_OPERATOR) {
            vm_parser_unexpected(parser, "a name", NULL);
            break;
        }
        text = arena_format(parser->builder->arena, "%s%s%s%s", text, *text ? "." : "",
                            is_macro ? "@" : "", take(parser, SYNTAX_NAME)->name);
        if (parenthesized)
            accept(parser, ')');
    } while (accept(parser, '.') ||
             (parser->token.kind == TOKEN_OPERATOR && parser->token.syntax.flags & SYNTAX_DOTTED));
    path->name = vm_syntax_intern(parser->builder, text);
    return path;
}

static Syntax *parse_import(Parser *parser, SyntaxKind kind)
{
    Syntax *import = take(parser, kind);
    import->name = NULL;
    do {
        skip_newlines(parser);
        Syntax *path = parse_import_path(parser);
        if (at_operator(parser, ":") && !import->name && !import->count) {
            import->name = path->name;
            vm_lexer_advance(parser);
            skip_newlines(parser);
            path = parse_import_path(parser);
        }
        add(parser, import, path);
    } while (accept(parser, ','));
    if (at_word(parser, TOKEN_NAME, "as")) {
        vm_syntax_refuse(parser->builder, take(parser, SYNTAX_NAME), "`import ... as`",
                         "write `const short = Module.name`");
        vm_lexer_advance(parser);
    }
    return import;
}

static const char at_top_level[] = "put the definitions at top level, or in a file to `include`";

// Reads a keyword that no `end` closes, or gives NULL.
static Syntax *parse_simple_statement(Parser *parser)
{
    const Syntax *at = &parser->token.syntax;
    if (at_keyword(parser, "return")) {
        Syntax *statement = take(parser, SYNTAX_RETURN);
        bool bare = at_closer(parser) || (at_operator(parser, ":") && space_after(parser));
        add(parser, statement, bare ? absent(parser) : vm_parse_statement(parser));
        return statement;
    }
    if (at_keyword(parser, "const") || at_keyword(parser, "global") ||
        at_keyword(parser, "local")) {
        char initial = at->name[0];
        Syntax *statement = take(parser, initial == 'c'   ? SYNTAX_CONST
                                         : initial == 'g' ? SYNTAX_GLOBAL
                                                          : SYNTAX_LOCAL);
        add(parser, statement, vm_parse_statement(parser));
        return statement;
    }
    if (at_keyword(parser, "break") || at_keyword(parser, "continue"))
        return take(parser, at->name[0] == 'b' ? SYNTAX_BREAK : SYNTAX_CONTINUE);
    if (at_keyword(parser, "using") || at_keyword(parser, "import"))
        return parse_import(parser, at->name[0] == 'u' ? SYNTAX_USING : SYNTAX_IMPORT);

    if (at_keyword(parser, "export")) {
        Syntax *statement = take(parser, SYNTAX_BLOCK);
        vm_syntax_refuse(parser->builder, statement, "`export`", at_top_level);
        do {
            skip_newlines(parser);
            parse_import_path(parser);
        } while (accept(parser, ','));
        return statement;
    }
    if (at_closer(parser) || at_keyword(parser, "do"))
        vm_parser_unexpected(parser, "an expression", NULL);
    return parser->builder->error.message ? take(parser, SYNTAX_ABSENT) : NULL;
}

static void parse_struct(Parser *parser, Syntax *definition)
{
    add(parser, definition, vm_parse_operators(parser, PRECEDENCE_COMPARISON));
    if (definition->kind == SYNTAX_STRUCT)
        add(parser, definition, parse_block(parser));
    skip_separators(parser);
}

Syntax *vm_parse_keyword(Parser *parser)
{
    Syntax *construct = parse_simple_statement(parser);
    if (construct)
        return construct;
    unsigned outer = open_block(parser);
    if (at_keyword(parser, "if")) {
        parse_if(parser, construct = take(parser, SYNTAX_IF));
    } else if (at_keyword(parser, "function")) {
        parse_function(parser, construct = take(parser, SYNTAX_FUNCTION));
    } else if (at_keyword(parser, "macro")) {
        parse_function(parser, construct = take(parser, SYNTAX_MACRO));
    } else if (at_keyword(parser, "try")) {
        parse_try(parser, construct = take(parser, SYNTAX_TRY));
    } else if (at_keyword(parser, "struct")) {
        parse_struct(parser, construct = take(parser, SYNTAX_STRUCT));
    } else if (at_keyword(parser, "module") || at_keyword(parser, "baremodule")) {
        vm_syntax_refuse(parser->builder, take(parser, SYNTAX_BLOCK), "`module`", at_top_level);
        vm_lexer_advance(parser);
        construct = parse_block(parser);
    } else if (at_keyword(parser, "quote")) {
        construct = take(parser, SYNTAX_BLOCK);
        vm_syntax_refuse(parser->builder, construct, "quoted expressions",
                         "pass a function or a symbol");
        parse_block(parser);
    } else if (at_keyword(parser, "begin")) {
        Syntax *keyword = take(parser, SYNTAX_BLOCK);
        construct = parse_block(parser);
        construct->line = keyword->line;
        construct->column = keyword->column;
    } else {
        SyntaxKind kind = at_keyword(parser, "for")     ? SYNTAX_FOR
                          : at_keyword(parser, "while") ? SYNTAX_WHILE
                                                        : SYNTAX_LET;
        construct = take(parser, kind);
        add(parser, construct,
            kind == SYNTAX_FOR     ? vm_parse_iteration(parser)
            : kind == SYNTAX_WHILE ? vm_parse_operators(parser, PRECEDENCE_PAIR)
                                   : parse_line_of_items(parser, SYNTAX_BLOCK));
        add(parser, construct, parse_block(parser));
    }
    return close_block(parser, construct, outer);
}

// `mutable`, `abstract` and `primitive` are ordinary names except before `struct` and `type`.
Syntax *vm_parse_contextual_keyword(Parser *parser, Syntax *word)
{
    bool is_mutable = at_keyword(parser, "struct") && vm_syntax_is_name(word, "mutable");
    bool before_type = at_word(parser, TOKEN_NAME, "type");
    if (before_type && vm_syntax_is_name(word, "primitive")) {
        vm_syntax_refuse(parser->builder, word, "`primitive type`",
                         "wrap an integer of that size in a struct");
        while (parser->token.kind != TOKEN_END && !accept_keyword(parser, "end"))
            vm_lexer_advance(parser);
    }
    if (!is_mutable && !(before_type && vm_syntax_is_name(word, "abstract")))
        return word;
    unsigned outer = open_block(parser);
    vm_lexer_advance(parser);
    word->kind = is_mutable ? SYNTAX_STRUCT : SYNTAX_ABSTRACT;
    word->flags = is_mutable ? SYNTAX_MUTABLE : 0;
    parse_struct(parser, word);
    return close_block(parser, word, outer);
}

Syntax *vm_parse(SyntaxBuilder *builder, const char *text, size_t length, int first_line)
{
    Parser parser = {.builder = builder};
    vm_lexer_start(&parser, text, length, first_line);
    Syntax *block = parse_block(&parser);
    if (parser.token.kind != TOKEN_END)
        vm_parser_unexpected(&parser, "a statement", NULL);
    return block;
}

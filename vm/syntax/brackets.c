// Atoms, and what may follow them: calls, indices, fields and type parameters.
//
// A bracket sets the parser's mode before the token after it is read, and restores the mode before
// the token after its partner is read, since the mode decides whether a newline is a token.
#include "vm/syntax/parser.h"

static unsigned open_bracket(Parser *parser, unsigned mode)
{
    unsigned outer = parser->mode;
    parser->mode = mode | MODE_GENERATORS | (outer & MODE_INDEXING);
    vm_lexer_advance(parser);
    return outer;
}

static void close_bracket(Parser *parser, int closer, const Syntax *opening, unsigned outer)
{
    parser->mode = outer;
    if (parser->token.kind != closer)
        vm_parser_unexpected(parser, arena_format(parser->builder->arena, "`%c`", closer), opening);
}

static Syntax *parse_generator(Parser *parser, Syntax *element)
{
    unsigned outer = parser->mode;
    parser->mode = (outer | MODE_SKIP_NEWLINES) & ~MODE_SPACE_SEPARATES;
    Syntax *generator = VM_SYNTAX(parser->builder, SYNTAX_GENERATOR, element, element);
    while (accept_keyword(parser, "for")) {
        add(parser, generator, vm_parse_iteration(parser));
        bool filtered = accept_keyword(parser, "if");
        add(parser, generator,
            filtered ? vm_parse_operators(parser, PRECEDENCE_PAIR) : absent(parser));
    }
    parser->mode = outer;
    return generator;
}

// Reads items up to a closing bracket. Those after a semicolon go into a SYNTAX_PARAMETERS.
// Gives whether there was a comma.
static bool parse_items(Parser *parser, Syntax *list, int closer)
{
    Syntax *target = list;
    bool comma = false;
    while (parser->token.kind != closer && parser->token.kind != TOKEN_END) {
        if (parser->token.kind == ';') {
            Syntax *parameters = take(parser, SYNTAX_PARAMETERS);
            target = target == list ? parameters : target;
            continue;
        }
        Syntax *item = vm_parse_expression(parser);
        skip_newlines(parser); // A macro call stops at one.
        add(parser, target, at_keyword(parser, "for") ? parse_generator(parser, item) : item);
        if (accept(parser, ','))
            comma = true;
        else if (parser->token.kind != ';')
            break;
    }
    if (target != list)
        add(parser, list, target);
    return comma;
}

// Parentheses around an item change nothing: `f((x = 1))` passes a keyword.
void vm_mark_keywords(Syntax *list)
{
    for (int i = 0; i < list->count; i++) {
        Syntax *item = list->children[i];
        if (item->kind == SYNTAX_PARAMETERS)
            vm_mark_keywords(item);
        else if (item->kind == SYNTAX_ASSIGN)
            item->kind = SYNTAX_KEYWORD;
    }
}

void vm_parse_list(Parser *parser, Syntax *list, int closer)
{
    Syntax opening = parser->token.syntax;
    unsigned outer = open_bracket(parser, MODE_SKIP_NEWLINES);
    parse_items(parser, list, closer);
    close_bracket(parser, closer, &opening, outer);
    vm_lexer_advance(parser);
    if (list->kind == SYNTAX_CALL || list->kind == SYNTAX_BROADCAST || list->kind == SYNTAX_TUPLE)
        vm_mark_keywords(list);
}

// Inside a string, the text after the closing parenthesis is no token, so it is left unread.
Syntax *vm_parse_parentheses(Parser *parser, bool advance_past)
{
    Syntax *list = vm_syntax_leaf(parser->builder, SYNTAX_TUPLE, &parser->token.syntax);
    unsigned outer = open_bracket(parser, MODE_SKIP_NEWLINES);
    bool comma = parse_items(parser, list, ')');
    close_bracket(parser, ')', list, outer);
    if (advance_past)
        vm_lexer_advance(parser);

    Syntax *parameters = vm_syntax_parameters(list);
    if (comma || !list->count || list->children[0] == parameters ||
        (list->children[0]->kind == SYNTAX_SPLAT && advance_past) || at_operator(parser, "->")) {
        vm_mark_keywords(list);
        return list;
    }
    if (parameters) {
        list->kind = SYNTAX_BLOCK;
        list->count = 1;
        for (int i = 0; i < parameters->count; i++)
            add(parser, list, parameters->children[i]);
        return list;
    }
    list->children[0]->flags |= SYNTAX_PARENTHESIZED;
    return list->children[0];
}

// Reads what follows the first element of `[a; b]`. `is_row` says that a space follows it.
static Syntax *parse_rows(Parser *parser, Syntax *type, Syntax *first, bool is_row)
{
    Syntax *rows = VM_SYNTAX(parser->builder, SYNTAX_CONCATENATION, type, type, first);
    for (bool is_refused = false;; is_row = !at_closer(parser)) {
        is_row |= accept(parser, ';') && parser->token.kind == ';';
        if (is_row && !is_refused)
            vm_syntax_refuse(
                parser->builder, &parser->token.syntax, "matrices",
                "separate a vector's elements with commas, or use a vector of vectors");
        is_refused |= is_row;
        skip_separators(parser);
        if (at_closer(parser))
            return rows;
        add(parser, rows, vm_parse_expression(parser));
    }
}

// `head` is what precedes the bracket, and is absent for a plain vector.
static Syntax *parse_square_brackets(Parser *parser, Syntax *head)
{
    bool indexing = head->kind != SYNTAX_ABSENT;
    Syntax opening = parser->token.syntax;
    Syntax *list = vm_syntax_make(parser->builder, indexing ? SYNTAX_INDEX : SYNTAX_VECTOR, head,
                                  indexing, &head);
    unsigned outer = open_bracket(parser, MODE_SPACE_SEPARATES | (indexing ? MODE_INDEXING : 0));
    skip_newlines(parser);
    if (!at_closer(parser)) {
        Syntax *first = vm_parse_expression(parser);
        bool is_row = !at_closer(parser);
        skip_newlines(parser);
        if (at_keyword(parser, "for")) {
            Syntax *generator = parse_generator(parser, first);
            list = VM_SYNTAX(parser->builder, SYNTAX_COMPREHENSION, head, head, generator);
        } else if (parser->token.kind == ',' || parser->token.kind == ']') {
            add(parser, list, first);
            parser->mode = (parser->mode | MODE_SKIP_NEWLINES) & ~MODE_SPACE_SEPARATES;
            if (accept(parser, ','))
                parse_items(parser, list, ']');
            if (indexing)
                vm_mark_keywords(list);
        } else {
            list = parse_rows(parser, head, first, is_row);
        }
    }
    close_bracket(parser, ']', &opening, outer);
    vm_lexer_advance(parser);
    return list;
}

static bool at_any_word(const Parser *parser)
{
    int kind = parser->token.kind;
    return kind == TOKEN_NAME || kind == TOKEN_KEYWORD || kind == TOKEN_OPERATOR;
}

// Reads what follows the colon of `:name`, `:+` or `:(==)`.
static const char *parse_quoted_name(Parser *parser, const Syntax *colon)
{
    Parser start = *parser;
    bool parenthesized = accept(parser, '(');
    const char *name = parser->token.kind == '=' && !parser->token.syntax.name
                           ? vm_syntax_intern(parser->builder, "=")
                       : at_any_word(parser) ? parser->token.syntax.name
                                             : NULL;
    vm_lexer_advance(parser);
    if (name && (!parenthesized || accept(parser, ')')))
        return name;
    vm_syntax_refuse(parser->builder, colon, "quoted expressions", "pass a function or a symbol");
    if (parenthesized) {
        *parser = start;
        vm_parse_parentheses(parser, true);
    }
    return "";
}

// Both `GC.@preserve` and `@GC.preserve` get the first spelling as their name.
static Syntax *parse_macro_call(Parser *parser, const Syntax *module)
{
    SyntaxBuilder *builder = parser->builder;
    Syntax *call =
        vm_syntax_leaf(builder, SYNTAX_MACRO_CALL, module ? module : &parser->token.syntax);
    const char *prefix = module ? vm_syntax_path(builder, module) : "";
    const char *name = vm_lexer_name(parser);
    while (name && prefix && byte_at(parser, 0) == '.') {
        prefix = arena_format(builder->arena, "%s%s%s", prefix, *prefix ? "." : "", name);
        parser->cursor++;
        name = vm_lexer_name(parser);
    }
    if (!name && byte_at(parser, 0) == '.') {
        parser->cursor++;
        name = "__dot__";
    }
    if (!name || !prefix) {
        vm_parser_fail(parser, call, "a macro's name must follow `@`");
        return absent(parser);
    }
    call->name = vm_syntax_intern(
        builder, arena_format(builder->arena, "%s%s@%s", prefix, *prefix ? "." : "", name));

    if (byte_at(parser, 0) == '(' || byte_at(parser, 0) == '{') {
        vm_lexer_advance(parser);
        vm_parse_list(parser, call, parser->token.kind == '(' ? ')' : '}');
        return call;
    }
    unsigned outer = parser->mode;
    parser->mode = (outer | MODE_SPACE_SEPARATES) & ~(MODE_SKIP_NEWLINES | MODE_NO_RANGES);
    vm_lexer_advance(parser);
    while (!at_closer(parser) &&
           !(outer & MODE_GENERATORS && call->count && at_keyword(parser, "for")) &&
           !(outer & MODE_NO_RANGES && at_operator(parser, ":") && space_after(parser)))
        add(parser, call, vm_parse_statement(parser));
    parser->mode = outer;
    return call;
}

static Syntax *parse_operator_atom(Parser *parser)
{
    if (at_operator(parser, "$")) {
        Syntax *interpolation = take(parser, SYNTAX_INTERPOLATE);
        if (parser->token.kind != '(' && parser->token.kind != TOKEN_NAME)
            vm_parser_unexpected(parser, "a name or `(` after `$`", NULL);
        add(parser, interpolation,
            parser->token.kind == '(' ? vm_parse_parentheses(parser, true)
                                      : take(parser, SYNTAX_NAME));
        return interpolation;
    }
    if (parser->token.traits & OPERATOR_SYNTAX) {
        vm_parser_unexpected(parser, "an expression", NULL);
        return absent(parser);
    }
    Syntax *name = take(parser, SYNTAX_NAME);
    bool ends = at_closer(parser) && parser->token.kind != TOKEN_KEYWORD;
    if (vm_syntax_is_name(name, ":") && !parser->token.space_before && !ends)
        return vm_syntax_text(parser->builder, name, CORE_SYMBOL, parse_quoted_name(parser, name));
    if (!at_closer(parser) && !at_adjacent(parser, '(') && !at_adjacent(parser, '.') &&
        !parser->token.precedence && !(parser->mode & MODE_SPACE_SEPARATES))
        vm_parser_fail(parser, name, "this operator needs an operand on its left");
    return name;
}

static Syntax *parse_atom(Parser *parser)
{
    Token *token = &parser->token;
    switch (token->kind) {
    case TOKEN_NAME: {
        Syntax *name = take(parser, SYNTAX_NAME);
        return at_adjacent(parser, '"') ? vm_parse_string(parser, name)
                                        : vm_parse_contextual_keyword(parser, name);
    }
    case TOKEN_NUMBER:
        if (token->syntax.literal.kind == CORE_INT64 && token->syntax.literal.bits > INT64_MAX)
            vm_syntax_refuse(parser->builder, &token->syntax, "integers wider than 64 bits",
                             "write a Float64, or a UInt64 in hexadecimal");
        return take(parser, SYNTAX_LITERAL);
    case TOKEN_KEYWORD:
        if (parser->mode & MODE_INDEXING &&
            (at_keyword(parser, "end") || at_keyword(parser, "begin")))
            return take(parser, SYNTAX_NAME);
        return vm_parse_keyword(parser);
    case TOKEN_OPERATOR:
        return parse_operator_atom(parser);
    case '(':
        return vm_parse_parentheses(parser, true);
    case '[':
        return parse_square_brackets(parser, absent(parser));
    case '"':
        return vm_parse_string(parser, NULL);
    case '\'':
        return vm_parse_character(parser);
    case '@':
        return parse_macro_call(parser, NULL);
    case '`':
        vm_syntax_refuse(parser->builder, &token->syntax, "commands in backticks",
                         "call the C library's `system` with @ccall");
        while (byte_at(parser, 0) >= 0 && *parser->cursor++ != '`')
            continue;
        return take(parser, SYNTAX_ABSENT);
    default:
        vm_parser_unexpected(parser, "an expression", NULL);
        return absent(parser);
    }
}

static Syntax *parse_call(Parser *parser, SyntaxKind kind, Syntax *callee)
{
    Syntax *call = VM_SYNTAX(parser->builder, kind, callee, callee);
    vm_parse_list(parser, call, ')');
    if (!at_keyword(parser, "do"))
        return call;
    Syntax *with_block = VM_SYNTAX(parser->builder, kind, callee, callee, vm_parse_do(parser));
    for (int i = 1; i < call->count; i++)
        add(parser, with_block, call->children[i]);
    return with_block;
}

static Syntax *parse_after_dot(Parser *parser, Syntax *head)
{
    if (parser->token.kind == '(')
        return parse_call(parser, SYNTAX_BROADCAST, head);
    if (parser->token.kind == '@')
        return parse_macro_call(parser, head);
    Syntax *field = VM_SYNTAX(parser->builder, SYNTAX_FIELD, head, head);
    if (at_operator(parser, ":")) {
        field->name = parse_quoted_name(parser, take(parser, SYNTAX_NAME));
    } else if (at_any_word(parser)) {
        field->name = take(parser, SYNTAX_NAME)->name;
    } else {
        vm_parser_unexpected(parser, "a field's name", NULL);
    }
    return field;
}

Syntax *vm_parse_suffixes(Parser *parser, Syntax *head)
{
    while (!parser->token.space_before) {
        bool number = head->kind == SYNTAX_LITERAL && !(head->flags & SYNTAX_PARENTHESIZED);
        if (parser->token.kind == '(' && !number) {
            head = parse_call(parser, SYNTAX_CALL, head);
        } else if (parser->token.kind == '[') {
            head = parse_square_brackets(parser, head);
        } else if (parser->token.kind == '{') {
            head = VM_SYNTAX(parser->builder, SYNTAX_CURLY, head, head);
            vm_parse_list(parser, head, '}');
        } else if (accept(parser, '.')) {
            head = parse_after_dot(parser, head);
        } else if (parser->token.kind == '\'') {
            vm_syntax_refuse(parser->builder, &parser->token.syntax, "matrices, or the adjoint `'`",
                             "write a dot product as sum(a .* b)");
            vm_lexer_advance(parser);
        } else {
            break;
        }
    }
    return head;
}

Syntax *vm_parse_postfix(Parser *parser)
{
    return vm_parse_suffixes(parser, parse_atom(parser));
}

// Expressions with operators, by precedence climbing.
//
// From loosest to tightest: assignment, commas, the infix operators of the lexer's table, `where`,
// juxtaposition, prefix operators, powers, then `::` and `->`.
#include "vm/syntax/parser.h"

static Syntax *parse_prefix(Parser *parser);
static Syntax *parse_where(Parser *parser, Syntax *body);

// Every cycle of the parser's recursion passes through here, which bounds its use of the stack.
// One bracket or block passes three times.
static bool descend(Parser *parser)
{
    if (parser->depth < 3 * VM_SYNTAX_DEEPEST) {
        parser->depth++;
        return true;
    }
    vm_syntax_fail(parser->builder, &parser->token.syntax,
                   "this is nested too deeply (the limit is about %d levels)", VM_SYNTAX_DEEPEST);
    vm_lexer_advance(parser);
    return false;
}

static Syntax *ascend(Parser *parser, Syntax *result)
{
    parser->depth--;
    return result;
}

static Syntax *take_operator(Parser *parser, SyntaxKind kind)
{
    Syntax *syntax = take(parser, kind);
    skip_newlines(parser);
    return syntax;
}

// A call has the place of its operator, so that an error points there.
static Syntax *apply(Parser *parser, Syntax *callee, Syntax *operand)
{
    SyntaxKind kind = callee->flags & SYNTAX_DOTTED ? SYNTAX_BROADCAST : SYNTAX_CALL;
    callee->flags = 0;
    return VM_SYNTAX(parser->builder, kind, callee, callee, operand);
}

static Syntax *apply_infix(Parser *parser, Syntax *callee, Syntax *left, Syntax *right)
{
    Syntax *call = apply(parser, callee, left);
    add(parser, call, right);
    return call;
}

static Syntax *parse_power(Parser *parser, Syntax *base)
{
    while (at_operator(parser, "::")) {
        Syntax *declaration = take_operator(parser, SYNTAX_DECLARE);
        add(parser, declaration, base);
        add(parser, declaration, parse_where(parser, vm_parse_postfix(parser)));
        base = declaration;
    }
    if (at_operator(parser, "->")) {
        Syntax *function = take_operator(parser, SYNTAX_FUNCTION);
        bool is_list = vm_syntax_signature_call(base)->kind == SYNTAX_TUPLE;
        add(parser, function,
            is_list ? base : VM_SYNTAX(parser->builder, SYNTAX_TUPLE, base, base));
        add(parser, function, vm_parse_expression(parser));
        return function;
    }
    if (parser->token.precedence != PRECEDENCE_POWER)
        return base;
    Syntax *callee = take_operator(parser, SYNTAX_NAME);
    return apply_infix(parser, callee, base, vm_parse_operators(parser, PRECEDENCE_POWER));
}

static bool is_number(const Syntax *syntax)
{
    return syntax->kind == SYNTAX_LITERAL && syntax->literal.kind >= CORE_INT64 &&
           syntax->literal.kind <= CORE_FLOAT64;
}

static bool next_is_power(Parser *parser)
{
    Parser ahead = *parser;
    vm_lexer_advance(&ahead);
    return ahead.token.precedence == PRECEDENCE_POWER;
}

static Syntax *parse_negative_number(Parser *parser)
{
    Syntax *number = take(parser, SYNTAX_LITERAL);
    CoreLiteral *literal = &number->literal;
    literal->bits = literal->kind == CORE_INT64     ? -literal->bits
                    : literal->kind == CORE_FLOAT32 ? literal->bits ^ (uint64_t)1 << 31
                                                    : literal->bits ^ (uint64_t)1 << 63;
    return parse_power(parser, number);
}

// `-(a, b)` and `-(a...)` are calls, while in `-(a)^2` the parentheses only group.
static Syntax *parse_prefix_parentheses(Parser *parser, Syntax *callee)
{
    Syntax *inside = vm_parse_parentheses(parser, true);
    if (inside->kind != SYNTAX_TUPLE || inside->flags & SYNTAX_PARENTHESIZED) {
        if (inside->kind == SYNTAX_DECLARE &&
            (at_operator(parser, "::") || at_word(parser, TOKEN_NAME, "where")))
            return parse_power(parser, apply(parser, callee, inside));
        return apply(parser, callee, parse_power(parser, vm_parse_suffixes(parser, inside)));
    }
    Syntax *call = apply(parser, callee, inside);
    call->count = 1;
    for (int i = 0; i < inside->count; i++)
        add(parser, call, inside->children[i]);
    return parse_power(parser, vm_parse_suffixes(parser, call));
}

static Syntax *parse_prefix_operand(Parser *parser, Syntax *callee)
{
    const Token *token = &parser->token;
    if (at_closer(parser) || token->kind == '=' || at_adjacent(parser, '.') ||
        (token->precedence && !(token->traits & OPERATOR_PREFIX) && token->space_before &&
         space_after(parser)))
        return vm_parse_suffixes(parser, callee);
    if (at_adjacent(parser, '('))
        return parse_prefix_parentheses(parser, callee);
    CoreLiteralKind kind = token->syntax.literal.kind;
    if (token->kind == TOKEN_NUMBER && !token->space_before && !callee->flags &&
        vm_syntax_is_name(callee, "-") && (kind == CORE_INT64 || kind >= CORE_FLOAT32) &&
        !next_is_power(parser)) {
        parser->token.syntax.column = callee->column;
        return parse_negative_number(parser);
    }
    return apply(parser, callee, parse_prefix(parser));
}

static Syntax *parse_prefix(Parser *parser)
{
    if (!descend(parser))
        return absent(parser);
    if (at_operator(parser, "::")) {
        Syntax *declaration = take(parser, SYNTAX_DECLARE);
        add(parser, declaration, absent(parser));
        add(parser, declaration, parse_where(parser, vm_parse_postfix(parser)));
        return ascend(parser, declaration);
    }
    bool is_prefix = parser->token.kind == TOKEN_OPERATOR &&
                     (parser->token.traits & OPERATOR_PREFIX || at_operator(parser, "<:") ||
                      at_operator(parser, ">:"));
    return ascend(parser, is_prefix ? parse_prefix_operand(parser, take(parser, SYNTAX_NAME))
                                    : parse_power(parser, vm_parse_postfix(parser)));
}

// Whether the token follows `left` as in `2x`, `2(x + 1)`, `2√x`, `√2x` or `(x + 1)y`.
static bool at_juxtaposition(const Parser *parser, const Syntax *left)
{
    const Token *token = &parser->token;
    if (token->space_before)
        return false;
    if (token->kind == TOKEN_NAME)
        return !token->precedence && !at_word(parser, TOKEN_NAME, "where") &&
               (is_number(left) || strchr(")]0123456789", token->start[-1]));
    return is_number(left) && (token->kind == '(' || at_operator(parser, "√") ||
                               (at_keyword(parser, "end") && parser->mode & MODE_INDEXING));
}

static Syntax *parse_juxtaposition(Parser *parser)
{
    Syntax *left = parse_prefix(parser);
    if (!at_juxtaposition(parser, left))
        return left;
    Syntax *times = vm_syntax_name(parser->builder, &parser->token.syntax, "*");
    Syntax *product = apply_infix(parser, times, left, parse_prefix(parser));
    product->flags |= SYNTAX_PARENTHESIZED; // So that it does not join a chain of `*`.
    return product;
}

static Syntax *parse_where(Parser *parser, Syntax *body)
{
    while (!(parser->mode & MODE_NO_WHERE) && at_word(parser, TOKEN_NAME, "where")) {
        Syntax *where = take_operator(parser, SYNTAX_WHERE);
        add(parser, where, body);
        if (parser->token.kind == '{') {
            vm_parse_list(parser, where, '}');
        } else {
            parser->mode |= MODE_NO_WHERE;
            add(parser, where, vm_parse_operators(parser, PRECEDENCE_COMPARISON));
            parser->mode &= ~MODE_NO_WHERE;
        }
        body = where;
    }
    return body;
}

// After `function`, a `where` belongs to the whole signature and not to its result type.
Syntax *vm_parse_signature_from(Parser *parser, Syntax *callee)
{
    Syntax *signature = vm_parse_suffixes(parser, callee);
    parser->mode |= MODE_NO_WHERE;
    if (at_operator(parser, "::"))
        signature = parse_power(parser, signature);
    parser->mode &= ~MODE_NO_WHERE;
    return parse_where(parser, signature);
}

// Gives the precedence of the token as an infix operator here, if it is one.
static Precedence infix_precedence(const Parser *parser)
{
    const Token *token = &parser->token;
    bool colon = at_operator(parser, ":");
    if (at_operator(parser, "..."))
        return PRECEDENCE_COLON;
    if (colon && parser->mode & MODE_NO_RANGES && token->space_before)
        return PRECEDENCE_NONE;
    // Where spaces separate, `a -b` and `a :b` are two expressions.
    if (parser->mode & MODE_SPACE_SEPARATES && token->space_before && !space_after(parser) &&
        (colon || token->traits & OPERATOR_PREFIX))
        return PRECEDENCE_NONE;
    return token->precedence;
}

static Syntax *parse_conditional(Parser *parser, Syntax *condition)
{
    if (!parser->token.space_before || !space_after(parser))
        vm_parser_fail(parser, &parser->token.syntax, "`?` needs a space on each side");
    Syntax *conditional = take_operator(parser, SYNTAX_IF);
    add(parser, conditional, condition);
    unsigned outer = parser->mode;
    parser->mode |= MODE_NO_RANGES;
    add(parser, conditional, vm_parse_expression(parser));
    parser->mode = outer;
    if (!at_operator(parser, ":"))
        vm_parser_unexpected(parser, "` : ` after `?`", NULL);
    take_operator(parser, SYNTAX_NAME);
    add(parser, conditional, vm_parse_expression(parser));
    return conditional;
}

static Syntax *parse_comparison(Parser *parser, Syntax *left)
{
    Syntax *chain = VM_SYNTAX(parser->builder, SYNTAX_COMPARISON, &parser->token.syntax, left);
    while (parser->token.precedence == PRECEDENCE_COMPARISON) {
        add(parser, chain, take_operator(parser, SYNTAX_NAME));
        add(parser, chain, vm_parse_operators(parser, PRECEDENCE_COMPARISON + 1));
    }
    Syntax **parts = chain->children;
    return chain->count == 3 ? apply_infix(parser, parts[1], parts[0], parts[2]) : chain;
}

static Syntax *parse_logic(Parser *parser, Syntax *left, Precedence precedence)
{
    Syntax *logic = take_operator(parser, precedence == PRECEDENCE_AND ? SYNTAX_AND : SYNTAX_OR);
    add(parser, logic, left);
    add(parser, logic, vm_parse_operators(parser, precedence));
    return logic;
}

// Whether one more operand joins the call `left`, as in `a + b + c` and `a:b:c`.
static bool extends(const Syntax *left, const Syntax *callee)
{
    return left->kind == SYNTAX_CALL && !(left->flags & SYNTAX_PARENTHESIZED) && !callee->flags &&
           left->children[0]->name == callee->name &&
           (vm_syntax_is_name(callee, "+") || vm_syntax_is_name(callee, "*") ||
            (vm_syntax_is_name(callee, ":") && left->count == 3));
}

Syntax *vm_parse_operators(Parser *parser, Precedence lowest)
{
    if (!descend(parser))
        return absent(parser);
    Syntax *first = parse_juxtaposition(parser);
    Syntax *left = lowest == PRECEDENCE_POWER ? first : parse_where(parser, first);
    for (Precedence precedence; (precedence = infix_precedence(parser)) >= lowest;) {
        if (at_operator(parser, "...")) {
            Syntax *splat = take(parser, SYNTAX_SPLAT);
            add(parser, splat, left);
            left = splat;
        } else if (precedence == PRECEDENCE_CONDITIONAL) {
            left = parse_conditional(parser, left);
        } else if (precedence == PRECEDENCE_COMPARISON) {
            left = parse_comparison(parser, left);
        } else if (precedence == PRECEDENCE_AND || precedence == PRECEDENCE_OR) {
            left = parse_logic(parser, left, precedence);
        } else if (precedence == PRECEDENCE_DECLARATION) {
            left = parse_power(parser, left);
        } else {
            bool to_the_right = precedence <= PRECEDENCE_PIPE_LEFT;
            Syntax *callee = take_operator(parser, SYNTAX_NAME);
            Syntax *right = vm_parse_operators(parser, precedence + !to_the_right);
            if (left != first && extends(left, callee))
                add(parser, left, right);
            else
                left = apply_infix(parser, callee, left, right);
        }
    }
    return ascend(parser, left);
}

static Syntax *parse_commas(Parser *parser)
{
    Syntax *first = vm_parse_operators(parser, PRECEDENCE_PAIR);
    if (parser->token.kind != ',')
        return first;
    Syntax *tuple = VM_SYNTAX(parser->builder, SYNTAX_TUPLE, first, first);
    while (accept(parser, ',') && parser->token.kind != '=') {
        skip_newlines(parser);
        add(parser, tuple, vm_parse_operators(parser, PRECEDENCE_PAIR));
    }
    vm_mark_keywords(tuple);
    return tuple;
}

static Syntax *parse_assignment(Parser *parser, bool commas)
{
    if (!descend(parser))
        return absent(parser);
    Syntax *target = commas ? parse_commas(parser) : vm_parse_operators(parser, PRECEDENCE_PAIR);
    if (parser->token.kind != '=')
        return ascend(parser, target);
    Syntax *assignment = take_operator(parser, SYNTAX_UPDATE);
    if (!assignment->name && !assignment->flags) {
        bool defines = vm_syntax_signature_call(target)->kind == SYNTAX_CALL;
        assignment->kind = defines ? SYNTAX_FUNCTION : SYNTAX_ASSIGN;
    }
    add(parser, assignment, target);
    add(parser, assignment, parse_assignment(parser, commas));
    return ascend(parser, assignment);
}

Syntax *vm_parse_statement(Parser *parser)
{
    return parse_assignment(parser, true);
}

Syntax *vm_parse_expression(Parser *parser)
{
    return parse_assignment(parser, false);
}

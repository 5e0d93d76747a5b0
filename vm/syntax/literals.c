// Numbers, characters and strings.
//
// A string is read in two steps: first its pieces are found, since their common indentation must
// be known, and then each is decoded. A line end inside a string is always one newline.
#include "vm/syntax/parser.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <utf8proc.h>

typedef LIST_OF(char) Bytes;

static int digit_value(int byte)
{
    int letter = byte | 0x20;
    return is_digit(byte) ? byte - '0' : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : 99;
}

static int scan_digits(Parser *parser, Bytes *text, int base)
{
    int count = 0;
    for (;; count++) {
        if (count && byte_at(parser, 0) == '_' && digit_value(byte_at(parser, 1)) < base)
            parser->cursor++;
        if (digit_value(byte_at(parser, 0)) >= base)
            return count;
        LIST_PUSH(parser->builder->arena, *text, *parser->cursor++);
    }
}

// Reads an exponent that starts with one of `letters`, and gives that letter, or 0.
static int scan_exponent(Parser *parser, Bytes *text, const char *letters)
{
    int letter = byte_at(parser, 0);
    bool has_sign = byte_at(parser, 1) == '+' || byte_at(parser, 1) == '-';
    if (letter <= 0 || !strchr(letters, letter) || !is_digit(byte_at(parser, 1 + has_sign)))
        return 0;
    LIST_PUSH(parser->builder->arena, *text, letter == 'f' ? 'e' : letter);
    LIST_PUSH(parser->builder->arena, *text, has_sign ? parser->cursor[1] : '+');
    parser->cursor += 1 + has_sign;
    scan_digits(parser, text, 10);
    return letter;
}

static CoreLiteral float_literal(Parser *parser, const char *text, bool single)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); // The host may use a decimal comma.
    CoreLiteral literal = {.kind = single ? CORE_FLOAT32 : CORE_FLOAT64};
    double value = single ? strtof_l(text, NULL, plain) : strtod_l(text, NULL, plain);
    freelocale(plain);
    if (single)
        literal.narrow = (float)value;
    else
        literal.wide = value;
    if (isinf(value))
        vm_parser_fail(parser, &parser->token.syntax, "this number is too large for its type");
    return literal;
}

// An unsigned literal has the smallest type that holds as many digits as it is written with.
static CoreLiteral integer_literal(Parser *parser, const char *digits, int count, int base)
{
    errno = 0;
    CoreLiteral literal = {.kind = CORE_INT64, .bits = strtoull(digits, NULL, base)};
    int bits = base == 16  ? 4 * count
               : base == 8 ? 3 * count - 2 + (digits[0] > '1') + (digits[0] > '3')
                           : count;
    // 2^63 passes here because a minus sign may precede it. The parser refuses it otherwise.
    if (errno || (base == 10 ? literal.bits > (uint64_t)1 << 63 : bits > 64))
        vm_syntax_refuse(parser->builder, &parser->token.syntax, "integers wider than 64 bits",
                         "write a Float64, or a UInt64 in hexadecimal");
    if (base != 10)
        literal.kind = CORE_UINT8 + (bits > 8) + (bits > 16) + (bits > 32);
    return literal;
}

void vm_lexer_number(Parser *parser)
{
    Arena *arena = parser->builder->arena;
    int marker = byte_at(parser, 0) == '0' ? byte_at(parser, 1) : 0;
    int base = marker == 'x' ? 16 : marker == 'o' ? 8 : marker == 'b' ? 2 : 10;
    Bytes text = {0};
    if (base != 10) {
        LIST_PUSH(arena, text, *parser->cursor++);
        LIST_PUSH(arena, text, *parser->cursor++);
    }
    int prefix = text.count, count = scan_digits(parser, &text, base);
    bool has_point = base >= 10 && byte_at(parser, 0) == '.' && byte_at(parser, 1) != '.';
    if (has_point) {
        LIST_PUSH(arena, text, *parser->cursor++);
        count += scan_digits(parser, &text, base);
    }
    int exponent = base >= 10 ? scan_exponent(parser, &text, base == 16 ? "pP" : "eEf") : 0;
    LIST_PUSH(arena, text, 0);

    Token *token = &parser->token;
    token->kind = TOKEN_NUMBER;
    token->syntax.literal = has_point || exponent
                                ? float_literal(parser, text.items, exponent == 'f')
                                : integer_literal(parser, text.items + prefix, count, base);
    bool ends_in_point =
        parser->cursor[-1] == '.' && !space_after(parser) && !strchr(",;)]}", byte_at(parser, 0));
    if (!count || ends_in_point || is_digit(byte_at(parser, 0)) ||
        (has_point && base == 16 && !exponent) ||
        (byte_at(parser, 0) == '.' && is_digit(byte_at(parser, 1))))
        vm_parser_fail(parser, &token->syntax, "this is not a valid number");
}

// Decodes the escape whose backslash is just before `*text`.
static void decode_escape(Parser *parser, const Syntax *at, const char **text, const char *end,
                          Bytes *out)
{
    static const char letters[] = "abefnrtv\\\"'$`", meanings[] = "\a\b\033\f\n\r\t\v\\\"'$`";
    Arena *arena = parser->builder->arena;
    char letter = *text < end ? **text : 0;
    const char *simple = letter ? strchr(letters, letter) : NULL;
    bool octal = digit_value(letter) < 8, unicode = letter == 'u' || letter == 'U';
    *text += !octal && *text < end;
    if (simple) {
        LIST_PUSH(arena, *out, meanings[simple - letters]);
        return;
    }
    int base = octal ? 8 : 16, count = 0;
    int longest = octal ? 3 : letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    uint32_t value = 0;
    for (; count < longest && *text < end && digit_value(**text) < base; count++)
        value = value * base + digit_value(*(*text)++);
    if (!count || value > (unicode ? 0x10ffff : 0xff)) {
        vm_parser_fail(parser, at, "invalid escape sequence; a backslash itself is written `\\\\`");
        return;
    }
    uint8_t bytes[4] = {(uint8_t)value};
    long width = unicode ? utf8proc_encode_char((int32_t)value, bytes) : 1;
    for (long i = 0; i < width; i++)
        LIST_PUSH(arena, *out, bytes[i]);
}

Syntax *vm_parse_character(Parser *parser)
{
    Syntax *at = &parser->token.syntax;
    Bytes bytes = {0};
    while (byte_at(parser, 0) >= 0 && bytes.count <= 4 &&
           (byte_at(parser, 0) != '\'' || (!bytes.count && byte_at(parser, 1) == '\''))) {
        char byte = *parser->cursor++;
        if (byte == '\\')
            decode_escape(parser, at, &parser->cursor, parser->end, &bytes);
        else
            LIST_PUSH(parser->builder->arena, bytes, byte);
    }
    bool single = byte_at(parser, 0) == '\'' && bytes.count >= 1 && bytes.count <= 4;
    at->literal.kind = CORE_CHAR;
    for (int i = 0; single && i < bytes.count; i++) {
        single = i == 0 || (bytes.items[i] & 0xc0) == 0x80;
        at->literal.bits |= (uint64_t)(uint8_t)bytes.items[i] << (24 - 8 * i);
    }
    if (single)
        parser->cursor++;
    else
        vm_parser_fail(parser, at, "single quotes hold one character; a string has double quotes");
    return take(parser, SYNTAX_LITERAL);
}

// Text as it is written, and the interpolation that follows it, or NULL after the last.
typedef struct Piece {
    const char *start, *end;
    Syntax *value;
} Piece;

typedef struct Quoted {
    Syntax *syntax;
    bool raw, triple;
    LIST_OF(Piece) pieces;
    size_t indent;
} Quoted;

static Syntax *parse_interpolation(Parser *parser)
{
    if (byte_at(parser, 0) == '(') {
        vm_lexer_advance(parser);
        return vm_parse_parentheses(parser, false);
    }
    Syntax place = vm_lexer_place(parser, parser->cursor);
    const char *name = vm_lexer_name(parser);
    if (!name)
        vm_parser_fail(parser, &place,
                       "a name or `(` must follow `$`; a dollar sign itself is written `\\$`");
    return vm_syntax_name(parser->builder, &place, name ? name : "");
}

static void find_pieces(Parser *parser, Quoted *quoted)
{
    const char *start = parser->cursor;
    while (!parser->builder->error.message) {
        int byte = byte_at(parser, 0);
        bool closes = byte == '"' &&
                      (!quoted->triple || (byte_at(parser, 1) == '"' && byte_at(parser, 2) == '"'));
        if (byte < 0) {
            parser->token.kind = TOKEN_END;
            vm_parser_unexpected(parser, "a closing quote", quoted->syntax);
        } else if (closes || (byte == '$' && !quoted->raw)) {
            Piece piece = {start, parser->cursor, NULL};
            parser->cursor += closes && quoted->triple ? 3 : 1;
            piece.value = closes ? NULL : parse_interpolation(parser);
            LIST_PUSH(parser->builder->arena, quoted->pieces, piece);
            if (closes)
                return;
            start = parser->cursor;
        } else {
            parser->cursor += byte == '\\' && byte_at(parser, 1) >= 0 ? 2 : 1;
        }
    }
}

static const char *skip_blanks(const char *text, const char *end, size_t most)
{
    for (; text < end && most && (*text == ' ' || *text == '\t'); most--)
        text++;
    return text;
}

// Gives the length of the line end at `text`, or 0.
static int line_end(const char *text, const char *end)
{
    if (text == end || (*text != '\r' && *text != '\n'))
        return 0;
    return *text == '\r' && text + 1 < end && text[1] == '\n' ? 2 : 1;
}

// Finds the indentation that the lines share, apart from the first line and empty ones.
static void measure_indent(Quoted *quoted)
{
    const char *shared = NULL;
    for (int i = 0; i < quoted->pieces.count; i++) {
        const Piece *piece = &quoted->pieces.items[i];
        for (const char *line = piece->start; line < piece->end;) {
            if (*line++ != '\n' || line_end(line, piece->end))
                continue;
            size_t length = skip_blanks(line, piece->end, SIZE_MAX) - line, same = 0;
            while (same < length &&
                   (!shared || (same < quoted->indent && shared[same] == line[same])))
                same++;
            shared = line;
            quoted->indent = same;
        }
    }
}

static Syntax *decode_piece(Parser *parser, const Quoted *quoted, const Piece *piece)
{
    Arena *arena = parser->builder->arena;
    const char *text = piece->start, *end = piece->end;
    Bytes out = {ARENA_NEW(arena, char, end - text + 1), 0, (int)(end - text + 1)};
    while (text < end) {
        if (line_end(text, end)) {
            if (!quoted->triple || text != quoted->pieces.items[0].start)
                LIST_PUSH(arena, out, '\n');
            text = skip_blanks(text + line_end(text, end), end, quoted->indent);
        } else if (*text != '\\') {
            LIST_PUSH(arena, out, *text++);
        } else if (quoted->raw) {
            // Backslashes escape only before a quote, the closing one included.
            int run = 0;
            for (; text < end && *text == '\\'; text++)
                run++;
            for (int i = text == end || *text == '"' ? run / 2 : run; i > 0; i--)
                LIST_PUSH(arena, out, '\\');
        } else if (line_end(++text, end)) {
            text = skip_blanks(text + line_end(text, end), end, SIZE_MAX);
        } else {
            decode_escape(parser, quoted->syntax, &text, end, &out);
        }
    }
    CoreLiteral literal = {CORE_STRING, {(uint64_t)out.count}, out.items};
    return vm_syntax_literal(parser->builder, quoted->syntax, literal);
}

// `v"1.0"` is the call `@v_str "1.0"`, on the raw text.
static Syntax *string_macro(Parser *parser, const Syntax *prefix, Syntax *text)
{
    Syntax *call = VM_SYNTAX(parser->builder, SYNTAX_MACRO_CALL, prefix, text);
    call->name = vm_syntax_intern(parser->builder,
                                  arena_format(parser->builder->arena, "@%s_str", prefix->name));
    // Letters directly after it are the macro's flags, as in `r"a"i`. None here takes any.
    if (vm_lexer_name(parser))
        add(parser, call, absent(parser));
    return call;
}

Syntax *vm_parse_string(Parser *parser, const Syntax *prefix)
{
    Quoted quoted = {
        .syntax = vm_syntax_leaf(parser->builder, SYNTAX_STRING, &parser->token.syntax),
        .raw = prefix != NULL,
        .triple = byte_at(parser, 0) == '"' && byte_at(parser, 1) == '"',
    };
    parser->cursor += quoted.triple ? 2 : 0;
    find_pieces(parser, &quoted);
    if (quoted.triple)
        measure_indent(&quoted);
    for (int i = 0; i < quoted.pieces.count; i++) {
        const Piece *piece = &quoted.pieces.items[i];
        Syntax *text = decode_piece(parser, &quoted, piece);
        if (quoted.pieces.count == 1)
            quoted.syntax = text;
        else if (text->literal.bits)
            add(parser, quoted.syntax, text);
        if (piece->value && quoted.pieces.count > 1)
            add(parser, quoted.syntax, piece->value);
    }
    Syntax *result = prefix ? string_macro(parser, prefix, quoted.syntax) : quoted.syntax;
    vm_lexer_advance(parser);
    return result;
}

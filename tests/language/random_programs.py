#!/usr/bin/env python3
"""Makes random programs, and compares what Stillpoint and Julia print for them.

Each expression is of a kind, such as "int", and not of a type. So variables change type as they are
assigned, which is what tries the specialiser. Errors are part of the comparison, by their type.
"""

import argparse
import random
import re
import shlex
import sys

import engines

PROGRAMS_IN_A_SCRIPT = 50
SEPARATOR = "<end of program>"
INTEGERS = "Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64".split()
LITERALS = {
    "int": """0 1 2 3 7 (-1) (-5) 64 100 255 1000003 0x00 0x01 0x7f 0xff 0x8000 0xffffffff
        0x8000000000000001 typemax(Int) typemin(Int) Int8(-128) Int8(5) Int16(300) Int32(-7)
        typemax(Int32) UInt32(3) 9007199254740993""".split(),
    "float": """0.0 (-0.0) 0.1 0.5 1.0 (-1.5) 2.5 3.0 1e-7 123456.789 1e15 (-1e300) Inf NaN
        0.1f0 2.5f0 (-3f0) 1f10""".split(),
    "bool": ["true", "false"],
    "char": ["'a'", "'Z'", "'0'", "' '", "'é'", "'€'", "'\\n'"],
    "text": ['""', '"a"', '"abc"', '"12"', '" a b "', '"héllo"', '"x,y,,z"', '"-7"'],
    "list": ["Int[]", "[1]", "[3, 1, 2]", "[5, -5, 5, 0]", "collect(1:6)"],
}
# In a form, <kind> stands for an expression, and <a|b> for one of the texts between the bars.
FORMS = {
    "int": """(<int> <+|-|*|&|⊻> <int>) ; (<int> + <int> * <int>) ; (<int> <÷|%> <int>)
        <mod|fld|cld|min|max|gcd>(<signed>, <signed>) ; <mod|min|max>(<int>, <int>)
        (<int> <<= <small>) ; (<int> >>= <small>) ; (<int> >>>= <small>) ; (<-|~><int>)
        (<int> % <type>) ; <type>(<number>) ; <abs|sign|count_ones|leading_zeros>(<int>)
        <trailing_zeros|signed|unsigned|zero|bswap|ndigits>(<int>) ; (<int>^<2|3>)
        <round|floor|ceil|trunc>(<type>, <float>) ; (<bool> + <int>) ; (<char> - <char>)
        <length|ncodeunits|lastindex>(<text>) ; <length|sum|maximum|argmin|last>(<list>)
        <list>[<small>] ; something(tryparse(Int, <text>), <int>) ; cell.count
        get(table, <int>, <int>) ; count(x -> x <over> <number>, <list>) ; cmp(<text>, <text>)
        sum(x * <int> for x in <list>; init=0) ; length(<range>) ; (<int>, <float>)[1]
        Pair(<text>, <int>).second ; twice(<int>) ; twice(<int>; by=<small>)
        clamp(<signed>, -3, 9) ; something(findfirst(==(<int>), <list>), 0)""",
    "float": """(<float> <+|-|*|/> <number>) ; (<number> <+|-|*|/> <float>) ; (<int> / <int>)
        <abs|sqrt|floor|ceil|round|trunc|inv|sign|-|Float32|Float64|nextfloat>(<float>)
        <min|max|rem|mod>(<float>, <float>) ; <float|Float32>(<int>) ; (<float>^2)
        round(<float>; digits=<0|1|2>) ; twice(<float>) ; cell.point.x ; (<bool> * <float>)""",
    "bool": """(<number> <over> <number>) ; (<int> <over> <int> <over> <int>) ; (!<bool>)
        (<bool> <&&|or|&|⊻|==> <bool>) ; (<text> <over> <text>) ; (<char> <over> <char>)
        <isequal|isless|(===)>(<number>, <number>) ; (<any> isa <Int|Real|Unsigned|String>)
        <iseven|isodd|iszero>(<int>) ; <isnan|isinteger|isinf>(<float>) ; (<any> == <any>)
        (<number> in <list>) ; (<signed> in <range>) ; <isletter|isdigit|isspace>(<char>)
        <occursin|startswith|endswith>(<text>, <text>) ; <isempty|issorted|allunique>(<list>)
        haskey(table, <number>) ; <any|all>(x -> <bool> || x > 1, <list>)
        (cell.other === nothing) ; ((<int>, <text>) <over> (<int>, <text>))""",
    "char": "<text>[<small>] ; (<char> + <1|2|3>) ; <uppercase|lowercase>(<char>) ; last(<text>)",
    "text": """(<text> * <text>) ; (<text> * <char>) ; <string|repr>(<any>) ; "$(<any>)-$(<any>)"
        <uppercase|reverse|strip|rstrip|chop>(<text>) ; <first|last|lpad|repeat>(<text>, <2|4>)
        <text>[<small>:<small>] ; join(<list>, <text>) ; replace(<text>, <text> => <char>)
        join(split(<text>, <char>), "/") ; string(<int>; base=<2|16>) ; string(typeof(<any>))""",
    "list": """Int[<small>, <signed>] ; collect(<range>) ; <sort|reverse|unique|cumsum>(<list>)
        vcat(<list>, <list>) ; filter(x -> x <over> <number>, <list>) ; (<list> .* <small>)
        Int[x + <small> for x in <list> if <bool>] ; map(x -> 3x - 1, <list>)
        <list>[<small>:end] ; sort(<list>; by=abs, rev=(<bool>)) ; push!(copy(<list>), <int>)""",
}
WORDS = {
    "small": lambda self, depth: f"({self.signed(depth)} % 5 + 1)",
    "signed": lambda self, depth: self.signed(depth),
    "number": lambda self, depth: self.of(self.pick("int", "float", "bool"), depth),
    "any": lambda self, depth: self.of(self.pick(*LITERALS), depth),
    "range": lambda self, depth: self.fill("(<small>:<1|2|-1>:<small>)", depth),
    "over": lambda self, depth: self.pick("<", "<=", "==", "!=", ">", ">="),
    "type": lambda self, depth: self.pick(*INTEGERS),
}
PRELUDE = """struct Point{T}
    x::T
    tag::Int8
end
mutable struct Cell
    count::Int32
    point::Point{Float64}
    other::Union{Nothing,Int,String}
end
twice(x; by=2) = x * by
"""
EFFECTS = """println(<any>, " ", repr(<any>)) ; cell.count += <int> % Int8 ; cell.count = <number>
    cell.point = Point{Float64}(<number>, <small>) ; cell.other = <bool> ? nothing : <any>
    table[<int>] = <signed> ; delete!(table, <number>) ; <bool> && error(<text>)
    <bool> && return <any> ; println((<any>, [<number>, <number>]))"""


def forms_in(text):
    return re.split(r" ; |\n\s*", text)


class Program:
    def __init__(self, seed):
        self.seed = seed
        self.random = random.Random(seed)
        self.variables = {kind: [f"{kind}1", f"{kind}2"] for kind in LITERALS}

    def pick(self, *choices):
        return self.random.choice(choices)

    def signed(self, depth):
        return f"({self.of('int', depth)} % Int16 + 0)"

    def fill(self, form, depth):
        def part(match):
            word = match[1]
            if word in WORDS:
                return WORDS[word](self, depth)
            if word in FORMS:
                return self.of(word, depth)
            return self.pick(*word.split("|")).replace("or", "||", word.startswith("&&"))

        # A shift is written with "=" in a form, to keep it apart from the brackets.
        pieces = re.split(r" (<<|>>>?)= ", form)
        return " ".join(re.sub(r"<([^<> ]+)>", part, piece) for piece in pieces)

    def of(self, kind, depth):
        chance = self.random.random()
        if depth <= 0 or chance < 0.2:
            return self.pick(*self.pick(LITERALS[kind], *[self.variables[kind]] * 2))
        if chance < 0.27:
            return self.fill(f"(<bool> ? <{kind}> : <{kind}>)", depth - 1)
        return self.fill(self.pick(*forms_in(FORMS[kind])), depth - 1)

    def assignment(self):
        kind = self.pick(*LITERALS, "int", "int", "float")
        name, value = self.pick(*self.variables[kind][:2]), self.of(kind, 3)
        if kind in ("text", "list"):
            return f"{name} = first({value}, 12)"
        updates = kind in ("int", "float") and self.pick("", "", "+", "-", "*")
        return f"{name} {updates or ''}= {value}"

    def block(self, depth, in_loop):
        count = self.random.randint(1, 3)
        lines = "\n".join(self.statement(depth - 1, in_loop) for _ in range(count))
        return "    " + lines.replace("\n", "\n    ")

    def loop(self, depth):
        name = f"i{depth}"
        head = self.fill(f"for {name} in <range>", 1)
        head = self.pick(head, self.fill(f"for {name} in first(<list>, 4)", 1))
        head = self.pick(head, head, f"{name} = 0\nwhile ({name} += 1) <= 3")
        self.variables["int"].append(name)
        body = self.block(depth, True)
        self.variables["int"].pop()
        return f"{head}\n{body}\nend"

    def statement(self, depth, in_loop):
        shapes = ["assign"] * 4 + ["effect"] * 2 + ["jump"] * in_loop
        shape = self.pick(*shapes, *["if", "loop", "try", "closure"] * (depth > 0))
        if shape == "assign":
            return self.assignment()
        if shape == "effect":
            return self.fill(self.pick(*forms_in(EFFECTS)), 2)
        if shape == "jump":
            return self.fill("<bool> && <break|continue>", 2)
        if shape == "loop":
            return self.loop(depth)
        if shape == "closure":
            return f"foreach(1:2) do _\n{self.block(depth, False)}\nend"
        first, second = self.block(depth, in_loop), self.block(depth, in_loop)
        if shape == "if":
            return f"if {self.of('bool', 2)}\n{first}\nelse\n{second}\nend"
        ending = self.pick("", f"finally\n    {self.assignment()}\n")
        return f"try\n{first}\ncatch e\n    println(typeof(e))\n{second}\n{ending}end"

    def text(self):
        names = ", ".join(name for kind in LITERALS for name in self.variables[kind])
        values = [self.pick(*LITERALS[kind]) for kind in LITERALS for _ in range(2)]
        # Most blocks catch their errors, so that the program goes on to the others.
        guarded = "try\n{}\ncatch e\n    println(typeof(e))\nend"
        shapes = [self.pick("{}", *[guarded] * 4) for _ in range(4)]
        body = "\n".join(shape.format(self.block(3, False)) for shape in shapes)
        return f"""function main{self.seed}(cell, table, {names})
{body}
    return ({names})
end
cell, table = Cell(1, Point(0.5, Int8(1)), nothing), Dict(1 => 10, 2 => 20)
try
    println(repr(main{self.seed}(cell, table, {", ".join(values)})))
catch e
    println(typeof(e))
end
println(cell, sort(collect(table)))
print("{SEPARATOR}")
"""


def each_output(batches, outputs):
    """The programs after one that ended its script have no output."""
    return [
        part
        for batch, output in zip(batches, outputs)
        for part in (output.split(SEPARATOR) + [""] * len(batch))[: len(batch)]
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stillpoint", metavar="COMMAND", help="else print the programs")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1, help="of the first program")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.count)
    step = PROGRAMS_IN_A_SCRIPT
    batches = [seeds[start:][:step] for start in range(0, len(seeds), step)]
    scripts = [PRELUDE + "".join(Program(seed).text() for seed in batch) for batch in batches]
    if not options.stillpoint:
        return print(*scripts)

    expected = each_output(batches, engines.on_julia(scripts))
    actual = each_output(batches, engines.on_stillpoint(shlex.split(options.stillpoint), scripts))
    different = [case for case in zip(seeds, expected, actual) if not case[1] or case[1] != case[2]]
    for seed, right, wrong in different:
        pairs = zip(right.split("\n"), wrong.split("\n") + [""])
        lines = next((pair for pair in pairs if pair[0] != pair[1]), (right, wrong))
        print(f"seed {seed}\n  Julia:      {lines[0]}\n  Stillpoint: {lines[1]}")
    print(f"{len(seeds) - len(different)} of {len(seeds)} programs agree with Julia")
    return 1 if different else 0


if __name__ == "__main__":
    sys.exit(main())

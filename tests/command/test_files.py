"""A file as people save it gives the same result as a clean one."""

from support import CommandTest

CLEAN = '''\
# Größe
function größe(α, xs)
    text = """
        first
          second $α
        """
    return α ≤ 2 && α ∈ xs ? text : "no \\
        match"
end
print(größe(1, [1,
    2]), größe(3, 1:2), raw"a
b", @__LINE__)
'''
OUTPUT = "first\n  second 1\nno matcha\nb"
BOM = "\ufeff"


class Files(CommandTest):
    def test_each_way_of_saving(self):
        for name, text, line in [
            ("clean", CLEAN, 12),
            ("BOM", BOM + CLEAN, 12),
            ("CRLF", CLEAN.replace("\n", "\r\n"), 12),
            ("tabs", CLEAN.replace("    ", "\t"), 12),
            ("no last newline", CLEAN.rstrip(), 12),
            ("#!", "#!/usr/bin/env stillpoint\n" + CLEAN, 13),
            ("decomposed accents", CLEAN.replace("ö", "o\u0308", 2), 12),
            ("no-break spaces", CLEAN.replace(" && ", "\u00a0&&\u00a0"), 12),
            ("all at once", BOM + "#!x\r\n" + CLEAN.replace("\n", "\r\n").rstrip(), 13),
        ]:
            with self.subTest(name):
                self.expect(self.script(text), 0, f"{OUTPUT}{line}")

    def test_places_count_characters(self):
        done = self.script(BOM + 'x = 1\r\n\té = "ü" )\r\n')
        self.expect(done, 2, "", "script.jl:2:10: ", '|  é = "ü" )\n', "|          ^")

    def test_invalid_utf8(self):
        done = self.script(b'println("started")\nx = "caf\xe9"\n')
        self.expect(done, 2, "", "script.jl:2:9: invalid UTF-8")
        self.expect(self.script("x = 1".encode("utf-16")), 2, "", "script.jl:1:1: invalid UTF-8")

    def test_empty_files(self):
        for text in ["", BOM, "\n\n", "# A comment."]:
            self.expect(self.script(text), 0, "")

    def test_include_is_relative_to_the_including_file(self):
        self.save("lib/a.jl", 'include("b.jl")\nrun() = b() + 1')
        self.save("lib/b.jl", "b() = 1\nbad() = error()")
        done = self.script('include(joinpath(@__DIR__, "lib", "a.jl"))\nprint(run()); bad()')
        self.expect(done, 1, "2", "lib/b.jl:2")

    def test_a_bad_include_stops_the_program_from_starting(self):
        self.save("bad.jl", "\nx = 1 // 2")
        self.expect(self.script('print(1); include("bad.jl")'), 2, "", "bad.jl:2:7: ")
        self.expect(self.script('print(1); include("none.jl")'), 2, "", "script.jl:1:11", "none.jl")
        self.expect(self.script('include("script.jl")'), 2, "", "include one another")

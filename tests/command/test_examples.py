"""The examples, and the libraries as a host's linker sees them."""

import os
import re
import shutil

from support import BUILD, ROOT, CommandTest


class Examples(CommandTest):
    def example(self, name, *arguments):
        return self.execute(BUILD / "examples" / name, *arguments)

    def test_hello(self):
        self.expect(self.example("hello"), 0, "Hello\nThe answer is 42\n")

    def test_pool(self):
        self.expect(self.example("pool"), 0, f"{3999**2}\n")

    def test_host_lock(self):
        self.expect(self.example("host_lock"), 0, "got the lock\n")
        self.expect(self.example("host_lock", "broken"), 3, "", "deadlock", "use_lock")

    def test_histogram(self):
        done = self.example("histogram")
        self.expect(done, 0)
        self.assertRegex(done.stdout, r"^(under +\d+ us +\d+ #+\n)+2\d\d collections\n$")

    def test_the_guide_quotes_them(self):
        sources = "".join(path.read_text() for path in (ROOT / "examples").glob("*.c"))
        blocks = re.findall(r"```c\n(.*?)```", (ROOT / "docs/embedding.md").read_text(), re.S)
        self.assertGreaterEqual(len(blocks), 4)
        for block in blocks:
            self.assertIn(" ".join(block.split()), " ".join(sources.split()))

    def test_only_public_names_are_exported(self):
        if "LLVM_PROFILE_FILE" in os.environ:
            self.skipTest("the coverage's runtime exports names of its own")
        for option, name in [("--dynamic", "libstillpoint.so"), ("-g", "libstillpoint.a")]:
            listing = self.execute("nm", option, "--defined-only", BUILD / "embed" / name).stdout
            names = re.findall(r"^\w+ \w (\w+)", listing, re.M)
            self.assertIn("sp_open", names)
            self.assertEqual([name for name in names if not name.startswith("sp_")], [])

    def test_the_header_is_strict_c_and_cpp(self):
        host = f'#include "{ROOT}/embed/stillpoint.h"\n'
        if not shutil.which("clang"):
            self.skipTest("clang is not installed")
        for language, standard in [("c", "c11"), ("c++", "c++11")]:
            flags = f"-x {language} -std={standard} -pedantic -Wall -Wextra -Werror -fsyntax-only"
            self.expect(self.execute("clang", *flags.split(), "-", input=host), 0)

"""Under --gc-stress, the heap verifier knows what each type may hold."""

import signal

from support import CommandTest

FORGE = """
mutable struct Typed; value::Union{String,Nothing}; end
mutable struct Nested; inner::Tuple{Int,Tuple{String}}; end
const wrong = Ref(1)
forge(address) = unsafe_store!(Ptr{Ptr{Cvoid}}(address), pointer_from_objref(wrong))
GC.gc()
"""


class Verifier(CommandTest):
    def rejects(self, victim, address, name):
        text = f"{FORGE}victim = {victim}; forge({address}); GC.gc()"
        done = self.script(text, "--gc-stress")
        self.expect(done, -signal.SIGABRT, "", f"{name} holds a value of the wrong type")

    def test_a_field(self):
        self.rejects("Typed(nothing)", "pointer_from_objref(victim)", "Typed")

    def test_a_field_of_an_inline_struct(self):
        self.rejects('Nested((1, ("a",)))', "pointer_from_objref(victim) + 8", "Nested")

    def test_an_element(self):
        self.rejects('["a", "b"]', "pointer(victim, 2)", "_Buffer")

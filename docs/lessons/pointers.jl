# A pointer into an object goes to C after the object's last use.
mutable struct Word
    letters::NTuple{4,UInt8}
end

function measure(collect)
    word = finalizer(_ -> println("the word is dead"), Word((0x61, 0x62, 0x63, 0x00)))
    letters = pointer_from_objref(word)
    collect && GC.gc()
    @ccall strnlen(letters::Ptr{Cvoid}, 4::Csize_t)::Csize_t
    println("C has read it")
end

measure("collect" in ARGS)

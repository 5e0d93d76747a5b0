# A binding to the XML parser Expat, which builds a tree through callbacks.
using Libdl

const libexpat = "libexpat.so.1"

struct Element
    name::String
    attributes::Vector{Pair{String,String}}
    children::Vector{Union{Element,String}}
end

mutable struct Parser
    handle::Ptr{Cvoid}
    open::Vector{Element}
    function Parser()
        handle = @ccall libexpat.XML_ParserCreate(C_NULL::Cstring)::Ptr{Cvoid}
        handle == C_NULL && throw(OutOfMemoryError())
        finalizer(close, new(handle, [Element("", [], [])]))
    end
end
Base.unsafe_convert(::Type{Ptr{Cvoid}}, p::Parser) = p.handle

function Base.close(p::Parser)
    p.handle == C_NULL || ccall((:XML_ParserFree, libexpat), Cvoid, (Ptr{Cvoid},), p)
    p.handle = C_NULL
    nothing
end

function on_start(p::Parser, name::Cstring, list::Ptr{Ptr{UInt8}})::Cvoid
    texts = unsafe_string.(collect(Iterators.takewhile(!=(C_NULL), (unsafe_load(list, i) for i in Iterators.countfrom(1)))))
    element = Element(unsafe_string(name), texts[1:2:end] .=> texts[2:2:end], [])
    push!(last(p.open).children, element)
    push!(p.open, element)
    return
end
on_end(p::Parser, ::Cstring) = (pop!(p.open); nothing)
function on_text(p::Parser, bytes::Ptr{UInt8}, n::Cint)
    text, siblings = unsafe_string(bytes, n), p.open[end].children
    !isempty(siblings) && siblings[end] isa String ? (siblings[end] *= text) : push!(siblings, text)
    return nothing
end

function parse_xml(text)
    p = Parser()
    @ccall libexpat.XML_SetUserData(p::Ptr{Cvoid}, p::Any)::Cvoid
    start = @cfunction(on_start, Cvoid, (Ref{Parser}, Cstring, Ptr{Ptr{UInt8}}))
    stop = @cfunction(on_end, Cvoid, (Ref{Parser}, Cstring))
    @ccall libexpat.XML_SetElementHandler(p::Ptr{Cvoid}, start::Ptr{Cvoid}, stop::Ptr{Cvoid})::Cvoid
    ccall((:XML_SetCharacterDataHandler, libexpat), Cvoid, (Ptr{Cvoid}, Ptr{Cvoid}), p, @cfunction(on_text, Cvoid, (Ref{Parser}, Ptr{UInt8}, Cint)))
    try
        if iszero(@ccall gc_safe=true libexpat.XML_Parse(p::Ptr{Cvoid}, text::Ptr{UInt8}, sizeof(text)::Cint, true::Cint)::Cint)
            code = @ccall libexpat.XML_GetErrorCode(p::Ptr{Cvoid})::Cint
            line = @ccall libexpat.XML_GetCurrentLineNumber(p::Ptr{Cvoid})::Culong
            error("line $line: ", unsafe_string(@ccall libexpat.XML_ErrorString(code::Cint)::Cstring))
        end
        only(p.open[1].children)
    finally
        close(p)
    end
end

outline(text::String, depth) = all(isspace, text) || println(" "^depth, repr(strip(text)))
function outline(e::Element, depth=0)
    println(" "^depth, e.name, isempty(e.attributes) ? "" : " $(e.attributes)")
    foreach(child -> outline(child, depth + 2), e.children)
end

outline(parse_xml("""
    <library city="Zürich">
      <book id="1" year="1851">Moby &amp; Dick</book>
      <shelf><book id="2"/></shelf>
    </library>"""))
try
    parse_xml("<a>\n<b></a>")
catch e
    println(e.msg)
end

struct Version
    major::Cint
    minor::Cint
    micro::Cint
end
dlopen(libexpat) do library
    println(ccall(dlsym(library, :XML_ExpatVersionInfo), Version, ()).major, " ", dlsym(library, :missing; throw_error=false))
end

# prints: library ["city" => "Zürich"]
# prints:   book ["id" => "1", "year" => "1851"]
# prints:     "Moby & Dick"
# prints:   shelf
# prints:     book ["id" => "2"]
# prints: line 2: mismatched tag
# prints: 2 nothing

# NVRTC, the Toolkit's compiler, which is opened on first use and needs no GPU.

function CUDA._open_nvrtc()
    folders = ("", get(ENV, "CUDA_HOME", "/usr/local/cuda") * "/lib64/")
    usual = [folder * name for folder in folders for name in ("libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12")]
    candidates = haskey(ENV, "STILLPOINT_NVRTC") ? [ENV["STILLPOINT_NVRTC"]] : usual
    for path in candidates
        library = Libdl.dlopen(path; throw_error=false)
        library === nothing || return library
    end
    error("cannot load NVRTC, which compiles kernels for a real device. Install the CUDA Toolkit, or name " *
          "its libnvrtc.so in STILLPOINT_NVRTC. Tried: " * join(candidates, ", "))
end

CUDA._nvrtc(name::String) = Libdl.dlsym(_once(CUDA._open_nvrtc), "nvrtc" * name)

function CUDA._check_nvrtc(status::Cint, log::String="")
    status == 0 && return
    text = unsafe_string(@ccall gc_safe=true $(CUDA._nvrtc("GetErrorString"))(status::Cint)::Cstring)
    error("NVRTC failed: ", text, isempty(log) ? "" : "\n", log)
end

function CUDA._nvrtc_product(program::Ptr{Cvoid}, kind::String)
    size = Ref{Csize_t}(0)
    measure, fetch = CUDA._nvrtc("Get$(kind)Size"), CUDA._nvrtc("Get$kind")
    CUDA._check_nvrtc(@ccall gc_safe=true $measure(program::Ptr{Cvoid}, size::Ptr{Csize_t})::Cint)
    bytes = zeros(UInt8, size[] + 1)
    size[] == 0 || CUDA._check_nvrtc(@ccall gc_safe=true $fetch(program::Ptr{Cvoid}, bytes::Ptr{UInt8})::Cint)
    return bytes
end

# Compiles CUDA C. `cubin` is meaningful only where the options name a real architecture.
function CUDA.nvrtc(source::AbstractString, options::AbstractString...)
    created, texts = Ref(C_NULL), String[options...]
    create, compile, destroy = map(CUDA._nvrtc, ("CreateProgram", "CompileProgram", "DestroyProgram"))
    CUDA._check_nvrtc(@ccall gc_safe=true $create(created::Ptr{Ptr{Cvoid}}, source::Cstring,
        "kernel.cu"::Cstring, 0::Cint, C_NULL::Ptr{Cvoid}, C_NULL::Ptr{Cvoid})::Cint)
    program = created[]
    try
        status = GC.@preserve texts @ccall gc_safe=true $compile(program::Ptr{Cvoid}, length(texts)::Cint,
            Ptr{UInt8}[pointer(text) for text in texts]::Ptr{Ptr{UInt8}})::Cint
        log = CUDA._up_to_nul(CUDA._nvrtc_product(program, "ProgramLog"))
        CUDA._check_nvrtc(status, log)
        ptx = CUDA._up_to_nul(CUDA._nvrtc_product(program, "PTX"))
        return (; ptx, cubin=CUDA._nvrtc_product(program, "CUBIN"), log)
    finally
        @ccall gc_safe=true $destroy(created::Ptr{Ptr{Cvoid}})::Cint
    end
end

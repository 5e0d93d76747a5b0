foreign_sources = files('call.c', 'callback.c', 'foreign.c', 'library.c', 'region.c', 'signature.c')
foreign_library = files('conversion.jl', 'libc.jl', 'pointers.jl')
libffi = dependency('libffi')

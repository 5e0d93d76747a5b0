library_index = custom_target(
  'library index',
  input: [vm_library, foreign_library, 'host.jl'],
  output: 'library_index.c',
  command: [python, files('../scripts/index_library.py'), '@OUTPUT@', '@INPUT@'],
)

runtime_dependencies = [front_dependencies, libffi, cc.find_library('m'), threads]
runtime_objects = static_library(
  'runtime',
  gc_sources,
  vm_sources,
  foreign_sources,
  library_index,
  files('calls.c', 'events.c', 'host_functions.c', 'runtime.c', 'values.c'),
  c_args: '-DSTILLPOINT_VERSION="@0@"'.format(meson.project_version()),
  include_directories: root,
  dependencies: runtime_dependencies,
  pic: true,
)

# Everything, with its internal names, for the command and for tests.
runtime = declare_dependency(
  link_with: runtime_objects,
  include_directories: root,
  dependencies: runtime_dependencies,
)

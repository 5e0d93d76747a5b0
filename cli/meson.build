subdir('test')

stillpoint = executable(
  'stillpoint',
  files('explore.c', 'main.c', 'options.c', 'output.c', 'policies.c', 'prompt.c', 'run.c'),
  lab_sources,
  suite_sources,
  c_args: suite_arguments,
  dependencies: [
    runtime,
    lab_dependencies,
    dependency('libedit').partial_dependency(compile_args: true, includes: true),
  ],
  export_dynamic: true,
  install: true,
)

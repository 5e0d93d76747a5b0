subdir('test')

lab_objects = static_library(
  'lab',
  lab_sources,
  'diagnose.c',
  include_directories: root,
  dependencies: lab_dependencies,
)

stillpoint = executable(
  'stillpoint',
  files('explore.c', 'main.c', 'options.c', 'output.c', 'policies.c', 'prompt.c', 'run.c', 'watch.c'),
  suite_sources,
  link_whole: lab_objects,
  dependencies: [
    runtime,
    lab_dependencies,
    dependency('libedit').partial_dependency(compile_args: true, includes: true),
  ],
  export_dynamic: true,
  install: true,
)

install_man('stillpoint.1')
install_data(
  'completion.bash',
  rename: 'stillpoint',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)

# The runtime together with the diagnosis, for a host that opts in.
diagnosis_library = custom_target(
  input: [runtime_objects, lab_objects],
  output: 'libstillpoint-diagnosis.a',
  command: seal,
  install: true,
  install_dir: get_option('libdir'),
)
diagnosis_link_flags = ['-rdynamic', '-ljansson', static_link_flags]
stillpoint_diagnosis_dep = declare_dependency(
  link_with: diagnosis_library,
  link_args: diagnosis_link_flags,
  include_directories: '../embed',
)
pkgconfig.generate(
  name: 'stillpoint-diagnosis',
  description: 'Stillpoint, with the diagnosis of deadlocks',
  version: meson.project_version(),
  libraries: ['-L${libdir}', '-lstillpoint-diagnosis', diagnosis_link_flags],
)

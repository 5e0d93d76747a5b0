suite_sources = files('demo.c', 'junit.c', 'process.c', 'scenario.c', 'suite.c', 'test.c', 'trial.c')

# Each is relative to the folder of the executable.
relative_path = 'import os, sys; print(os.path.relpath(*sys.argv[1:]), end="")'
installed_command = get_option('prefix') / get_option('bindir')
suite_arguments = []
foreach name, folders : {
  'INSTALLED_DATA': [get_option('prefix') / get_option('datadir') / 'stillpoint', installed_command],
  'INSTALLED_LIBRARIES': [get_option('prefix') / get_option('libdir') / 'stillpoint', installed_command],
  'SOURCE_ROOT': [meson.project_source_root(), meson.project_build_root() / 'cli'],
}
  path = run_command(python, '-c', relative_path, folders, check: true).stdout()
  suite_arguments += '-D@0@="@1@"'.format(name, path)
endforeach

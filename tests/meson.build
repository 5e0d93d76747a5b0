# Every test is registered with Meson, and exits with 77 to say that it was skipped. CI also runs
# those in the suite "sanitizers" under ASan and under TSan.
subdir('natives')

test_environment = {
  'NATIVES': natives_library.full_path(),
  'PYTHONDONTWRITEBYTECODE': '1',
  'PYTHONPATH': meson.current_source_dir(),
  'SCENARIOS': meson.current_source_dir() / 'scenarios',
  'STILLPOINT': stillpoint.full_path(),
}
test_libraries = [natives_library, plugin_library, simulated_driver, stillpoint]

subdir('unit')
subdir('command')
subdir('language')
subdir('model')
subdir('diagnosis')
subdir('cuda')
subdir('suite')

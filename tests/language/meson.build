language_tests = files('run.py')
on_stillpoint = ['--stillpoint', stillpoint.full_path()]
checks = {
  'language': [language_tests, on_stillpoint],
  'language on Julia': [language_tests, '--julia'],
  'list of functions': [files('../../scripts/list_functions.py'), '--check'],
  'random programs': [files('random_programs.py'), on_stillpoint],
  'random signatures': [files('random_signatures.py'), on_stillpoint],
}
foreach name, arguments : checks
  test(
    name,
    python,
    args: arguments,
    depends: stillpoint,
    suite: name == 'language' ? ['language', 'sanitizers'] : 'language',
    timeout: 600,
  )
endforeach

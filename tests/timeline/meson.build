install_subdir('../../docs/lessons', install_dir: get_option('datadir') / 'stillpoint')

foreach name : ['manual', 'page', 'recording']
  test(
    name,
    python,
    args: files('test_@0@.py'.format(name)),
    env: test_environment,
    depends: [test_libraries, watch_library],
    protocol: 'tap',
    suite: name == 'recording' ? ['timeline', 'sanitizers'] : 'timeline',
    timeout: 600,
  )
endforeach

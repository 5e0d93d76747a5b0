# Under TSan these would report the very races that they are written to have.
if get_option('b_sanitize') != 'thread'
  foreach name, settings : {'races': ['20000', []], 'races, under stress': ['200', '--gc-stress']}
    test(
      name,
      stillpoint,
      args: ['test', settings[1], meson.current_source_dir() / 'scripts'],
      env: {'ROUNDS': settings[0]},
      depends: test_libraries,
      suite: ['stress', 'sanitizers'],
      timeout: 300,
    )
  endforeach
endif

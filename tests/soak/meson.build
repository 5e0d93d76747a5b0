test(
  'soak',
  python,
  args: files('test_soak.py'),
  env: test_environment + {'BUILD': meson.project_build_root()},
  depends: test_libraries,
  protocol: 'tap',
  suite: 'stress',
  timeout: 300,
)

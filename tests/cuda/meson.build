# The suite "gpu" needs a real driver and device, and is skipped without them.
test(
  'the driver table is up to date',
  python,
  args: [files('../../scripts/read_cuda_header.py'), '--check'],
  suite: 'cuda',
)

blocking = executable(
  'blocking',
  'blocking.c',
  driver_table[0],
  include_directories: root,
  dependencies: threads,
  export_dynamic: true,
  build_by_default: false,
)
test('blocking table, simulated', blocking, args: simulated_driver, protocol: 'tap', suite: 'cuda')
test('blocking table, driver', blocking, args: 'libcuda.so.1', protocol: 'tap', suite: 'gpu')

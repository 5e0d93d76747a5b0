# It has the real driver's file name, in a folder of its own, so that any program can be pointed
# at it with LD_LIBRARY_PATH.
simulated_driver = shared_library(
  'cuda',
  'device.c',
  'memory.c',
  'module.c',
  'records.c',
  'stream.c',
  driver_table[0],
  driver_table[1],
  soversion: '1',
  include_directories: root,
  dependencies: threads,
  # Or the loader allocates thread-local variables at their first use, where it cannot fail.
  c_args: '-ftls-model=initial-exec',
  link_args: '-Wl,-Bsymbolic-functions',
  install: true,
  install_dir: get_option('libdir') / 'stillpoint' / 'simulated',
)

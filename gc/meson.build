gc_sources = files(
  'allocate.c',
  'collect.c',
  'events.c',
  'fail.c',
  'finalize.c',
  'heap.c',
  'mark.c',
  'probe.c',
  'protocol.c',
  'region.c',
  'space.c',
  'verify.c',
  'wait.c',
  'walk.c',
)

# The collector alone, for its example and its tests.
gc_alone = declare_dependency(
  link_with: static_library('gc', gc_sources, include_directories: root, build_by_default: false),
  include_directories: root,
  dependencies: threads,
)
gc_example = executable('deadlock', 'example/deadlock.c', dependencies: gc_alone)

# These go into the executable itself, which exports the wrappers to the libraries that it loads.
lab_sources = files(
  'check.c',
  'check_events.c',
  'choice.c',
  'deadlock.c',
  'explain.c',
  'facts.c',
  'files.c',
  'hazards.c',
  'lab.c',
  'monitor.c',
  'observer.c',
  'order.c',
  'process.c',
  'real.c',
  'refit.c',
  'report.c',
  'runner.c',
  'schedule_file.c',
  'scheduler.c',
  'search.c',
  'search_events.c',
  'snapshot.c',
  'story.c',
  'strategy.c',
  'table.c',
  'thread.c',
  'wrap_locks.c',
  'wrap_threads.c',
  'wrap_time.c',
)

# Loading one more shared library would be a tenth of the start-up time.
lab_dependencies = [dependency('jansson', static: true), threads]

subdir('timeline')
subdir('watch')

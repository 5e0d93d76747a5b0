lab_alone = static_library(
  'lab',
  lab_sources,
  include_directories: root,
  dependencies: lab_dependencies,
  build_by_default: false,
)
model_subject = executable(
  'subject',
  'subject.c',
  dependencies: [toy, lab_dependencies],
  link_whole: lab_alone,
  build_by_default: false,
)

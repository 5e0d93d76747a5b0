# tests/command/test_examples.py runs these.
examples = []
foreach name : ['hello', 'histogram', 'host_lock', 'pool']
  examples += executable(
    name,
    name + '.c',
    dependencies: [name == 'host_lock' ? stillpoint_diagnosis_dep : stillpoint_dep, threads],
    build_by_default: false,
  )
  install_data(name + '.c', install_dir: get_option('datadir') / 'stillpoint/examples')
endforeach

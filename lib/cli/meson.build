chalkgrad_command = executable(
  'chalkgrad',
  files(
    'check.cpp',
    'command.cpp',
    'data_options.cpp',
    'demo.cpp',
    'derive.cpp',
    'diagnose.cpp',
    'evaluate.cpp',
    'main.cpp',
    'network_options.cpp',
    'output.cpp',
    'predict.cpp',
    'probe.cpp',
    'train.cpp',
  ),
  cpp_args: '-DCHALKGRAD_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [chalkgrad_dep, fmt, json, dependency('CLI11', include_type: 'system')],
  # It only parses and prints, and optimising CLI11 would double the time of a first build.
  override_options: ['optimization=0'] + as_one_file,
  install: true,
  install_rpath: get_option('prefix') / get_option('libdir'),
)

library_sources += files(
  'check_table.cpp',
)

install_headers(
  'check_table.hpp',
  subdir: 'chalkgrad/report',
)

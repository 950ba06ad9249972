library_sources += files(
  'detail/names.cpp',
  'dot.cpp',
)

install_headers(
  'derive.hpp',
  'dot.hpp',
  subdir: 'chalkgrad/explain',
)

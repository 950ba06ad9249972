library_sources += files(
  'check_table.cpp',
  'detail/graphviz.cpp',
  'detail/plot.cpp',
  'detail/png.cpp',
  'detail/svg.cpp',
  'grids.cpp',
  'plots.cpp',
)

install_headers(
  'check_table.hpp',
  'figures.hpp',
  'page.hpp',
  subdir: 'chalkgrad/report',
)

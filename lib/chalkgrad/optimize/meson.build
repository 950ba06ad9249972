library_sources += files(
  'blockwise.cpp',
  'conjugate_gradient.cpp',
  'detail/blocks.cpp',
  'detail/line_search.cpp',
  'detail/run.cpp',
  'gradient_descent.cpp',
  'lbfgs.cpp',
  'mini_batch.cpp',
  'objective.cpp',
)

install_headers(
  'blockwise.hpp',
  'conjugate_gradient.hpp',
  'gradient_descent.hpp',
  'lbfgs.hpp',
  'mini_batch.hpp',
  'minimum.hpp',
  'objective.hpp',
  subdir: 'chalkgrad/optimize',
)

sources = files(
  'detail/axes.cpp',
  'detail/entrywise.cpp',
  'detail/operand_error.cpp',
  'detail/parallel.cpp',
  'functions.cpp',
  'matmul.cpp',
  'measure.cpp',
  'random.cpp',
  'rearrange.cpp',
  'tensor.cpp',
)

install_headers(
  'error.hpp',
  'functions.hpp',
  'matmul.hpp',
  'measure.hpp',
  'random.hpp',
  'rearrange.hpp',
  'tensor.hpp',
  subdir: 'chalkgrad/tensor',
)

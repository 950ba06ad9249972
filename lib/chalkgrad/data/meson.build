hot_sources += files(
  'detail/cells.cpp',
  'detail/records.cpp',
  'detail/table.cpp',
  'detail/text.cpp',
  'detail/variable.cpp',
  'digits.cpp',
  'scaling.cpp',
)
library_sources += files(
  'dataset.cpp',
  'detail/columns.cpp',
  'detail/encode.cpp',
  'detail/files.cpp',
  'detail/formats.cpp',
  'detail/idx.cpp',
  'detail/mat.cpp',
  'detail/mat_sizes.cpp',
  'detail/npy.cpp',
  'detail/octave_text.cpp',
  'detail/source.cpp',
  'detail/unpack.cpp',
  'load.cpp',
)
library_sources += embed.process('builtin/mnist_5k.csv.gz')

install_headers(
  'dataset.hpp',
  'digits.hpp',
  'load.hpp',
  'scaling.hpp',
  subdir: 'chalkgrad/data',
)

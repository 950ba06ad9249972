sources = files(
  'dataset.cpp',
  'detail/cells.cpp',
  'detail/columns.cpp',
  'detail/encode.cpp',
  'detail/files.cpp',
  'detail/formats.cpp',
  'detail/idx.cpp',
  'detail/mat.cpp',
  'detail/mat_sizes.cpp',
  'detail/npy.cpp',
  'detail/octave_text.cpp',
  'detail/records.cpp',
  'detail/source.cpp',
  'detail/table.cpp',
  'detail/text.cpp',
  'detail/unpack.cpp',
  'detail/variable.cpp',
  'digits.cpp',
  'load.cpp',
  'scaling.cpp',
)
sources += embed.process('builtin/mnist_5k.csv.gz')

install_headers(
  'dataset.hpp',
  'digits.hpp',
  'load.hpp',
  'scaling.hpp',
  subdir: 'chalkgrad/data',
)

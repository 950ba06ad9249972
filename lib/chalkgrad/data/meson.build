library_sources += files(
  'dataset.cpp',
  'detail/files.cpp',
  'digits.cpp',
)
library_sources += embed.process('builtin/mnist_5k.csv.gz')

install_headers(
  'dataset.hpp',
  'digits.hpp',
  subdir: 'chalkgrad/data',
)

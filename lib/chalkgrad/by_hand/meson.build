sources = files(
  'deltas.cpp',
  'network.cpp',
)

install_headers(
  'deltas.hpp',
  'network.hpp',
  subdir: 'chalkgrad/by_hand',
)

sources = files(
  'detail/memory.cpp',
  'initial_weights.cpp',
  'model.cpp',
  'model_file.cpp',
  'network_graph.cpp',
  'network_objective.cpp',
  'predict.cpp',
  'train.cpp',
)

install_headers(
  'initial_weights.hpp',
  'model.hpp',
  'network_graph.hpp',
  'network_objective.hpp',
  'predict.hpp',
  'train.hpp',
  subdir: 'chalkgrad/network',
)

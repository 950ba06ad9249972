project('coursework', 'cpp', default_options: ['cpp_std=c++20'])
executable('coursework', 'main.cpp', dependencies: dependency('chalkgrad'))

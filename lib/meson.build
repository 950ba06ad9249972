xtensor = dependency('xtensor', include_type: 'system')
fmt = dependency('fmt', include_type: 'system')
json = dependency('nlohmann_json', include_type: 'system')

# These have no pkg-config file, or a broken one, on Debian or on conda-forge.
compiler.has_header('xtensor-blas/xblas.hpp', required: true)
compiler.has_header('xsimd/xsimd.hpp', required: true)
matio = compiler.find_library('matio', has_headers: ['matio.h'])

library_dependencies = [
  xtensor,
  fmt,
  matio,
  dependency('openblas', include_type: 'system'),
  dependency('openmp'),
  dependency('iconv'),
  dependency('zlib'),
  dependency('libzip'),
]

# Without HAVE_CBLAS, xtensor-blas skips BLAS. The two maths flags change no result: they let loops with sqrt or with
# a choice in them use vector instructions.
library_arguments = ['-DHAVE_CBLAS=1'] + compiler.get_supported_arguments(
  '-fno-math-errno',
  '-fno-trapping-math',
  '-fno-semantic-interposition',
  '-fvisibility-inlines-hidden',
)
if get_option('native')
  library_arguments += compiler.get_supported_arguments('-march=native', '-mprefer-vector-width=512')
endif
if compiler.get_id() == 'gcc' and compiler.version().version_compare('<13')
  # This compiler warns, wrongly, about its own AVX-512 headers and about fmt 9.
  library_arguments += ['-Wno-maybe-uninitialized', '-Wno-uninitialized', '-Wno-stringop-overflow']
endif

embed = generator(python, output: '@PLAINNAME@.cpp', arguments: [meson.current_source_dir() / 'embed.py', '@INPUT@', '@OUTPUT@'])

# Each folder adds its sources to this list, and installs the headers that are for users.
library_sources = []
subdir('chalkgrad')

library_includes = include_directories('.')
libchalkgrad = shared_library(
  'chalkgrad',
  library_sources,
  include_directories: library_includes,
  cpp_args: library_arguments,
  cpp_pch: 'pch/library.hpp',
  # The library keeps its own optimised copies of templates, even in a program that was built without optimisation.
  link_args: compiler.get_supported_link_arguments('-Wl,-Bsymbolic-functions'),
  dependencies: library_dependencies,
  # In someone else's project it is fast even if theirs is a debug build, and it does not add to their warnings.
  override_options: meson.is_subproject() ? ['optimization=2', 'debug=false', 'warning_level=0', 'werror=false'] : [],
  version: meson.project_version(),
  install: true,
)

chalkgrad_dep = declare_dependency(link_with: libchalkgrad, include_directories: library_includes, dependencies: xtensor)
meson.override_dependency('chalkgrad', chalkgrad_dep.as_system())

if meson.is_subproject()
  subdir_done()
endif

# xtensor's folder is spelled out, so that a user needs no second entry in PKG_CONFIG_PATH.
import('pkgconfig').generate(
  name: 'chalkgrad',
  description: 'Backpropagation three ways: by autodiff, by the delta formulas and by finite differences',
  libraries: ['-L${libdir}', '-lchalkgrad', '-Wl,-rpath,${libdir}'],
  extra_cflags: ['-std=c++20', '-I' + xtensor.get_variable(pkgconfig: 'includedir', default_value: '/usr/include')],
)

subdir('cli')

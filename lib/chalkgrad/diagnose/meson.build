library_sources += files(
  'detail/process.cpp',
)

install_headers(
  'diagnose.hpp',
  'diagnosis.hpp',
  subdir: 'chalkgrad/diagnose',
)

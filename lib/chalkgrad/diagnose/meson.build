library_sources += files(
  'detail/process.cpp',
)

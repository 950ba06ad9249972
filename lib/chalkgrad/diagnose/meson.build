library_sources += files(
  'catalogue/deltas.cpp',
  'catalogue/forward.cpp',
  'catalogue/gradients.cpp',
  'detail/computation.cpp',
  'detail/crashes.cpp',
  'detail/evidence.cpp',
  'detail/fallback.cpp',
  'detail/judge.cpp',
  'detail/matching.cpp',
  'detail/probes.cpp',
  'detail/process.cpp',
  'detail/reading.cpp',
  'detail/solved_delta.cpp',
  'diagnose.cpp',
  'diagnosis.cpp',
)

install_headers(
  'diagnose.hpp',
  'diagnosis.hpp',
  subdir: 'chalkgrad/diagnose',
)

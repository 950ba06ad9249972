sources = files(
  'catalogue/deltas.cpp',
  'catalogue/forward.cpp',
  'catalogue/gradients.cpp',
  'detail/computation.cpp',
  'detail/crashes.cpp',
  'detail/evidence.cpp',
  'detail/fallback.cpp',
  'detail/judge.cpp',
  'detail/matching.cpp',
  'detail/probe_files.cpp',
  'detail/probes.cpp',
  'detail/process.cpp',
  'detail/reading.cpp',
  'detail/solved_delta.cpp',
  'diagnose.cpp',
  'diagnose_file.cpp',
  'diagnosis.cpp',
)
sources += embed.process(
  'scripts/octave_runner.m',
  'scripts/probe_folder.txt',
  'scripts/python_runner.py',
  'scripts/run_probes.m',
  'scripts/run_probes.py',
  'scripts/sigmoid.m',
)

install_headers(
  'diagnose.hpp',
  'diagnose_file.hpp',
  'diagnosis.hpp',
  subdir: 'chalkgrad/diagnose',
)

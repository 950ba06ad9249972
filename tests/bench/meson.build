executable('contender', 'contender.cpp', dependencies: [chalkgrad_dep, dependency('threads')], build_by_default: false)

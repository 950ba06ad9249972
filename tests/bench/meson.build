executable('contender', 'contender.cpp', dependencies: chalkgrad_dep, build_by_default: false)

test_sources += files('refusals_test.cpp')

make_examples = executable(
  'make_examples',
  'make_examples.cpp',
  dependencies: [chalkgrad_dep, fmt],
  override_options: ['optimization=0'],
)
test_scripts += {
  'figures': [files('figures_test.py'), make_examples],
  'page': [files('page_test.py'), make_examples],
}

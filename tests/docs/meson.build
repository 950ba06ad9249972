test_sources += files('examples_test.cpp')
test_scripts += {'layout': files('layout_test.py')}

readme_example = executable('readme_example', 'readme_example.cpp', dependencies: chalkgrad_dep,
                            override_options: ['optimization=0'], build_by_default: false)

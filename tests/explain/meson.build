test_sources += files('derive_test.cpp', 'drawing_test.cpp', 'generated_code_test.cpp')

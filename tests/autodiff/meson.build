test_sources += files('grad_test.cpp', 'ops_test.cpp')

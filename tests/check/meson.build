test_sources += files('check_gradient_test.cpp', 'three_way_test.cpp')

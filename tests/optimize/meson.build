test_sources += files('blockwise_test.cpp', 'optimizers_test.cpp')

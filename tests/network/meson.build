test_sources += files('train_test.cpp')

test_sources += files('model_test.cpp', 'train_test.cpp')

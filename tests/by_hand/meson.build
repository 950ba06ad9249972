test_sources += files('deltas_test.cpp')

test_scripts += {'usage': files('usage_test.py')}
test_scripts += {'derive': files('derive_test.py')}

test_scripts += {'usage': files('usage_test.py')}

# A folder includes only folders that stand above it here.
subdir('tensor')
subdir('autodiff')
subdir('by_hand')
subdir('optimize')
subdir('data')
subdir('network')
subdir('check')
subdir('diagnose')
subdir('explain')
subdir('report')

install_headers('chalkgrad.hpp', subdir: 'chalkgrad')
